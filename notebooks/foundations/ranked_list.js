// The metrics of a list that the reader reorders. Numbers in brackets are the page's equations.

const { add, cleared, find, row, shade } = parts.dom;
const { fields, remember } = parts.address;
const { button, movable, slider, toggle } = parts.controls;
const { argmax, dot, range, sum } = parts.algebra;
const { films } = data;

const all = range(films.length);
const isOrder = (order) => order.length === all.length && all.every((film) => order.includes(film));
const cutoffs = all.map((n) => n + 1);
const state = remember({
  order: fields.numbers(all, isOrder),
  hidden: fields.cells(data.hidden, 1),
  k: fields.choice(cutoffs, data.k),
});

function measure({ order, hidden, k }) {
  const hits = order.slice(0, k).map((film) => hidden[film]);
  const worth = range(k).map((p) => 1 / Math.log2(p + 2));
  const n = sum(hidden);
  return { worth, n, hits: sum(hits), gain: dot(hits, worth), best: sum(worth.slice(0, n)) };
}

function moveTo(film, place) {
  if (!all.includes(place) || state.now.order[place] === film) return;
  const order = state.now.order.filter((other) => other !== film);
  order.splice(place, 0, film);
  state.set({ order });
}

function placeAt(y) {
  const boxes = [...list.children].map((item) => item.getBoundingClientRect());
  return argmax(boxes.map(({ top, bottom }) => -Math.abs((top + bottom) / 2 - y)));
}

const list = find("ol");
const rows = films.map((name, film) => {
  const item = add(list, "li");
  const place = add(item, "span", { className: "place" });
  const handle = button(item, `↕ ${name}`, null);
  movable(
    handle,
    (event) => moveTo(film, placeAt(event.clientY)),
    ([right, down]) => moveTo(film, state.now.order.indexOf(film) + right + down),
  );
  toggle(item, state, "hidden", film, `${name} was hidden`);
  return { item, place, handle, value: add(item, "span", { className: "worth" }) };
});
slider(find(".controls"), state, "k", "Length of the list, k");

state.watch((now) => {
  const { worth, n, hits, gain, best } = measure(now);
  const focused = document.activeElement;
  now.order.forEach((film, p) => {
    const { item, place, handle, value } = rows[film];
    if (list.children[p] !== item) list.insertBefore(item, list.children[p]);
    item.classList.toggle("last-shown", p === now.k - 1);
    place.textContent = p + 1;
    handle.ariaLabel = `${films[film]}, in place ${p + 1}; the arrow keys move it`;
    value.textContent = p < now.k ? worth[p].toFixed(2) : "0";
  });
  if (list.contains(focused)) focused.focus({ preventScroll: true }); // moving it took the focus

  const body = cleared("tbody");
  const metrics = [
    ["Precision", `${hits} / ${now.k}`, hits / now.k], // (2)
    ["Recall", `${hits} / ${n}`, hits / n], // (2)
    ["NDCG", `${gain.toFixed(2)} / ${best.toFixed(2)}`, gain / best], // (3)
  ];
  for (const [name, fraction, value] of metrics) {
    const made = row(body, name, [fraction, Number.isNaN(value) ? "undefined" : value], 3);
    shade(made.lastChild, value || 0);
  }
});
