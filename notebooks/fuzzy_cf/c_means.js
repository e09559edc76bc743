// Fuzzy c-means on films that the reader drags. Numbers in brackets are the page's equations.

const { cleared, find, line, number, row, setAttributes, shade, shape } = parts.dom;
const { fields, remember } = parts.address;
const { movable, player, slider } = parts.controls;
const { combine, norm, plus, range, rowsOf, scaled, sum, transpose } = parts.algebra;
const NAMES = ["A", "B", "C"];
const COLOURS = ["blue", "orange", "green"];
const SIZE = 300;
const MOST_STEPS = 600;
const KEY_STEP = 0.02;

const count = data.films.length;
const inside = (value) => value >= 0 && value <= 1;
const fuzzifiers = range(40).map((n) => (11 + n) / 10);
const state = remember({
  places: fields.numbers(data.films.flat(), (all) => all.length === 2 * count && all.every(inside)),
  chosen: fields.count(count - 1, count - 1),
  fuzzifier: fields.choice(fuzzifiers, 2),
  quirk: fields.choice([0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4], data.quirk),
  steps: fields.count(0, MOST_STEPS),
});

const distance = (x, v) => norm(plus(x, v, -1));

function memberships(points, centres, m) {
  return points.map((x) => {
    const closeness = centres.map((v) => Math.max(distance(x, v) ** 2, 1e-12) ** (-1 / (m - 1)));
    return scaled(closeness, 1 / sum(closeness)); // (4)
  });
}

function centresOf(points, mu, m) {
  return transpose(mu).map((shares) => {
    const weights = shares.map((share) => share ** m);
    return scaled(combine(weights, points), 1 / sum(weights)); // (5)
  });
}

function cost(points, centres, mu, m) {
  const own = (x, i) => sum(centres.map((v, c) => mu[i][c] ** m * distance(x, v) ** 2));
  return sum(points.map(own)); // (3)
}

/** The run from its start. Odd steps update the memberships, and even ones the centres. */
function run({ places, fuzzifier, quirk, steps }) {
  const quirks = (film) => range(count).map((n) => (n === film ? quirk : 0));
  const points = rowsOf(places, 2).map((place, film) => [...place, ...quirks(film)]);
  const history = [data.centres.map((place) => [...place, ...new Array(count).fill(0)])];
  let mu = points.map(() => NAMES.map(() => 1 / NAMES.length));
  for (let step = 1; step <= steps; step++) {
    if (step % 2) mu = memberships(points, history.at(-1), fuzzifier);
    else history.push(centresOf(points, mu, fuzzifier));
  }
  return { points, history, centres: history.at(-1), mu };
}

const pixel = ([x, y]) => [SIZE * (0.05 + 0.9 * x), SIZE * (0.95 - 0.9 * y)];

function move(film, place) {
  const [x, y] = place.map((value) => Math.round(100 * Math.min(1, Math.max(0, value))) / 100);
  state.set({ places: state.now.places.with(2 * film, x).with(2 * film + 1, y), chosen: film });
}

function makeMarker(film) {
  const marker = shape(find(".films"), "g", { tabindex: 0, role: "button" });
  shape(marker, "circle", { r: 15, class: "reach" });
  const slices = COLOURS.map((colour) =>
    shape(marker, "circle", { r: 4.5, pathLength: 1, class: `slice ${colour}` }),
  );
  marker.addEventListener("focus", () => state.set({ chosen: film }));
  movable(
    marker,
    (event) => {
      const toDrawing = find("svg").getScreenCTM().inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toDrawing);
      move(film, [(x / SIZE - 0.05) / 0.9, (0.95 - y / SIZE) / 0.9]);
    },
    ([right, down]) =>
      move(film, plus(rowsOf(state.now.places, 2)[film], [right, -down], KEY_STEP)),
  );
  return { marker, slices };
}

function drawPlane({ points, history, centres, mu }, chosen) {
  markers.forEach(({ marker, slices }, film) => {
    setAttributes(marker, {
      transform: `translate(${pixel(points[film])})`,
      "aria-label": `Film ${film + 1}, at ${points[film].slice(0, 2).join(", ")}`,
    });
    marker.classList.toggle("chosen", film === chosen);
    slices.forEach((slice, c) => {
      slice.setAttribute("stroke-dasharray", `${mu[film][c]} 1`);
      slice.setAttribute("transform", `rotate(${360 * sum(mu[film].slice(0, c)) - 90})`);
    });
  });
  const [trails, squares] = [cleared(".trails"), cleared(".centres")];
  centres.forEach((centre, c) => {
    const trail = history.map((earlier) => pixel(earlier[c]));
    line(trails, trail, `dashed ${COLOURS[c]}`);
    const [x, y] = pixel(centre);
    const square = { x: x - 8, y: y - 8, width: 16, height: 16, class: `hollow ${COLOURS[c]}` };
    shape(squares, "rect", square);
    shape(squares, "text", { x, y }, NAMES[c]);
  });
}

function describe(steps, centres) {
  if (!steps) return "No step yet: every film is shared evenly.";
  const isFirst = (v, c) => centres.slice(0, c).every((w) => distance(v, w) >= data.merged);
  const moved = steps % 2 ? "the memberships, by (4)" : "the centres, by (5)";
  return `Step ${steps} updated ${moved}. Distinct centres: ${centres.filter(isFirst).length} of 3.`;
}

const markers = range(count).map(makeMarker);
player(find(".buttons"), state, { stride: 2 });
slider(find(".sliders"), state, "fuzzifier", "Fuzzifier m");
slider(find(".sliders"), state, "quirk", "Size of each film's quirk");

state.watch((now) => {
  const result = run(now);
  const { points, centres, mu } = result;
  drawPlane(result, now.chosen);
  find("[role=status]").textContent = describe(now.steps, centres);
  find("caption").textContent = `Film ${now.chosen + 1}, in the dotted ring`;
  const body = cleared("tbody");
  centres.forEach((centre, c) => {
    const made = row(body, NAMES[c], [distance(points[now.chosen], centre), mu[now.chosen][c]]);
    made.className = COLOURS[c];
    shade(made.lastChild, mu[now.chosen][c]);
  });
  number(cleared(".cost span"), cost(points, centres, mu, now.fuzzifier), 4);
});
