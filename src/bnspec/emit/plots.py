"""Where the points of a support–confidence plot go."""

import math
from fractions import Fraction
from typing import Any

from bnspec.emit.wording import Wording
from bnspec.model.answers import Plot, Share, Threshold
from bnspec.model.values import Verdict

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 500, 14, 284


def scatter(plot: Plot, wording: Wording) -> dict[str, Any]:
    largest = max(point.support for point in plot.points)
    unit = Fraction(10) ** math.floor(math.log10(largest / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= largest)
    steps = math.ceil(largest / step)

    def x(support: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * support / float(step * steps), 1)

    def y(confidence: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * confidence, 1)

    def title(rule: object, support: float, confidence: float) -> str:
        return wording.say("plotted_rule", rule=rule, support=Share(support), confidence=Share(confidence))

    present = {point.verdict for point in plot.points}
    is_cut = plot.total > len(plot.points)
    return {
        "box": {"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM},
        "across": [{"at": x(float(step * n)), "text": wording.write(Threshold(step * n))} for n in range(steps + 1)],
        "up": [{"at": y(n / 5), "text": wording.write(Threshold(Fraction(n, 5)))} for n in range(6)],
        "titles": [wording.column("support"), wording.column("confidence")],
        # The first rules are the ones to act on, so they are drawn last and lie on top.
        "points": [
            {"x": x(p.support), "y": y(p.confidence), "verdict": str(p.verdict or ""), "title": title(*p[:3])}
            for p in reversed(plot.points)
        ],
        "legend": [
            {"verdict": str(verdict), "text": wording.write(verdict)} for verdict in Verdict if verdict in present
        ],
        "caption": wording.say("plot_cut" if is_cut else "plot", count=len(plot.points), total=plot.total),
    }
