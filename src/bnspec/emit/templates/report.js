for (const box of document.querySelectorAll(".bn .live:not([data-ready])")) {
  box.dataset.ready = "";
  const body = box.querySelector("tbody");
  const headers = [...box.querySelectorAll("th")];
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

  box.querySelector("input").addEventListener("input", (event) => {
    const words = plain(event.target.value).split(/\s+/);
    for (const row of body.rows) {
      const text = plain([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
  });

  headers.forEach((header, column) => {
    const sort = () => {
      const ranked = "rank" in body.rows[0].cells[column].dataset;
      const current = header.getAttribute("aria-sort");
      const descending = current ? current === "ascending" : ranked;
      const compare = (a, b) =>
        ranked ? a.dataset.rank - b.dataset.rank : a.textContent.localeCompare(b.textContent);
      const sign = descending ? -1 : 1;
      body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    };
    header.tabIndex = 0;
    header.addEventListener("click", sort);
    header.addEventListener("keydown", (event) => event.key === "Enter" && sort());
  });
}
