const table = document.getElementById("table");
const headings = [...table.tHead.rows[0].cells];
const search = document.getElementById("search");
const more = document.getElementById("more");
const clear = document.getElementById("clear");
const groups = [...document.querySelectorAll("[data-rows]")];
const everyone = [...table.tBodies[0].rows];
const pageSize = Number(table.dataset.pageSize);
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const TEXT_COLUMNS = 3;

// Without case, accents and punctuation, so that any kind of apostrophe or none finds O'Neil.
const fold = (text) => text.normalize("NFKD").replace(/[^\p{L}\p{N}\s]/gu, "").toLowerCase();
const searched = everyone.map((row) =>
  fold([row.dataset.find, ...[...row.cells].slice(0, TEXT_COLUMNS).map((cell) => cell.textContent)].join(" ")),
);

// Kept in the browser's history, so that Back returns to the same view.
const view = history.state ?? { words: "", group: null, column: null, direction: 1, limit: pageSize, top: 0 };
const remember = () => history.replaceState(view, "");

function matching() {
  const words = fold(view.words).split(/\s+/);
  // A group is a hexadecimal number with one bit for each row, the first row lowest.
  const group = groups[view.group];
  const bits = group && [...BigInt(`0x${group.dataset.rows}`).toString(2)].reverse();
  return everyone.filter(
    (_, place) => (!bits || bits[place] === "1") && words.every((word) => searched[place].includes(word)),
  );
}

function sorted(rows) {
  if (view.column === null) return rows;
  const compare = view.column < TEXT_COLUMNS ? collator.compare : (a, b) => a - b;
  return rows
    .map((row) => [row.cells[view.column]?.textContent.trim() ?? "", row])
    .sort(([a], [b]) => (a === "") - (b === "") || view.direction * compare(a, b)) // Blanks go last.
    .map(([, row]) => row);
}

// Only the rows on show are in the document, which keeps a large class quick.
function show(changes) {
  Object.assign(view, changes);
  const found = sorted(matching());
  const shown = found.slice(0, view.limit);
  for (const row of shown) row.hidden = false;
  table.tBodies[0].replaceChildren(...shown);
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[view.column]?.setAttribute("aria-sort", view.direction === 1 ? "ascending" : "descending");
  if (search.value !== view.words) search.value = view.words;
  more.hidden = shown.length === found.length;
  clear.hidden = !groups[view.group];
  clear.textContent = `Only ${groups[view.group]?.dataset.label} \u2715`;
  document.getElementById("shown").textContent = `Showing ${shown.length} of ${found.length}`;
  remember();
}

headings.forEach((heading, column) => {
  heading.onclick = () => show({ column, direction: view.column === column ? -view.direction : 1 });
});
groups.forEach((button, group) => {
  button.onclick = () => {
    show({ group, words: "", limit: pageSize });
    document.getElementById("students").scrollIntoView();
    clear.focus();
  };
});
search.oninput = () => show({ words: search.value, limit: pageSize });
clear.onclick = () => {
  show({ group: null });
  search.focus();
};
more.onclick = () => {
  const first = view.limit;
  show({ limit: first + 5 * pageSize });
  const row = table.tBodies[0].rows[first];
  row.tabIndex = -1;
  row.focus();
};
table.addEventListener("click", (event) => {
  view.opened = event.target.closest("a") ? everyone.indexOf(event.target.closest("tr")) : null;
  view.top = table.parentNode.scrollTop;
  remember();
});
addEventListener("hashchange", remember);
show({});
table.parentNode.scrollTop = view.top;
everyone[view.opened]?.querySelector("a").focus({ preventScroll: true });
