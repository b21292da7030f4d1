"""An option that can have no effect is an error, and one that can is not."""

import polars as pl
import pytest

import bnspec

MODEL = """
var Rain, Wet
var Sky: clear, dark
cpt Sky = 0.5, 0.5
cpt Rain = 0.2
cpt Wet | Rain = noisy_or(0.9, leak: 0.1)
data d = sample(500)
mine m from d {
  min_count: 5
  min_confidence: 0.5
}
"""


@pytest.fixture
def check(write, bn):
    write("Order,Item,Till\n1,Tea,2\n2,Jam,3\n", "till.csv")
    pl.read_csv("till.csv").write_parquet("till.parquet")
    pl.read_csv("till.csv").write_excel("till.xlsx")
    return lambda line: bn("check", write(MODEL + line))


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("ask dsep(Rain, Wet) { method: frequencies }", "method"),
        ("ask lift(Rain => Wet) { method: elimination }", "method"),
        ("ask P(Rain) in d { method: frequencies }", "method"),
        ("ask mpe(Wet) { order: Rain }", "order"),
        ("ask P(Wet) {\nmethod: enumeration\norder: Rain\n}", "order"),
        ("ask P(Wet) { top: 3 }", "top"),
        ("ask size(rules() in m) { top: 3 }", "top"),
        ("ask factorization() { top: 1 }", "top"),
        ("ask parents(Wet) { digits: 2 }", "digits"),
        ("exercise {\nask dsep(Rain, Wet) { digits: 2 }\n}", "digits"),
        ("learn g from d {\nmethod: pc\nseed: 2\n}", "seed"),
        ("learn g from d { order: {Rain, Wet} }", None),
        ("learn g from d { order: Rain }", "order"),
        ("filter f from m {\ngraph: network\nseed: 2\n}", "seed"),
        ("mine n from d {\nmin_count: 1\nmax_size: 1\nmin_confidence: 0.5\n}", "min_confidence"),
        ("fit from d { prior: 2 }", "prior"),
        ('data t = table("till.csv", sheet: 1)', "sheet"),
        ('data t = table("till.xlsx", separator: ";")', "separator"),
        ('data t = table("till.parquet", encoding: "cp1252")', "encoding"),
        ('data t = table("till.csv", decimal: ",")', "decimal"),
        ('data t = orders("till.csv", id: Order, item: Item, columns: {Order, Item, Till})', "columns"),
        ('data t = orders("till.csv", id: Order, item: Item, context: Till, ignore: Till)', "ignore"),
        ("ask P(Wet) / support(Rain) > 1 {\nmethod: elimination\norder: Rain\ndigits: 2\n}", None),
        ("ask P(Sky) { top: 1 }", None),
        ("ask not dsep(Rain, Wet) { top: 1 }", None),
        ("ask rules() in m {\ntop: 1\ndigits: 1\n}", None),
        ("learn g from d {\nmethod: pc\nseed: 2\nstability: 2\n}", None),
        ("filter f from m { order: Rain }", None),
        ('data t = table("till.*", sheet: 1, encoding: "cp1252", decimal: ",", bins: {Till = 2})', None),
        ('data t = orders("till.csv", id: Order, item: Item, columns: {Order, Item}, ignore: Till)', None),
    ],
)
def test_in_a_spec(line, option, check):
    status, out, _ = check(line)
    assert status == (option is not None), out
    assert option is None or f"error[E508]: `{option}` does nothing" in out


def test_a_column_cannot_be_both_binned_and_ignored(check):
    assert "both read and left out" in check('data t = table("till.csv", bins: {Till = 2}, ignore: Till)')[1]


def test_in_python():
    with pytest.raises(bnspec.SpecError, match="`ignore` does nothing"):
        bnspec.Data.baskets([["a"]], ignore="a")
    with pytest.raises(bnspec.SpecError, match="`seed` does nothing"):
        bnspec.learn(bnspec.Data.baskets([["a"]]), method="pc", seed=2)


@pytest.mark.parametrize("flag", [["--seed", 2], ["--variant", 2]])
def test_on_the_command_line(flag, write, bn):
    model = write("var A\ncpt A = 0.5\nask P(A)")
    for command in (["run", model], ["ask", model, "P(A)"]):
        status, out, err = bn(*command, *flag)
        assert (status, out) == (1, "")
        assert f"`{flag[0]}` does nothing" in err
