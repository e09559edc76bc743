// Skip-gram with negative sampling, a pair at a time. Numbers in brackets are the page's equations.

const { add, cleared, find, line, row, shade, shape } = parts.dom;
const { fields, remember } = parts.address;
const { player, slider, toggle } = parts.controls;
const { argmax, combine, dot, plus, range, rowsOf, scaled, sum, transpose, unit } = parts.algebra;
const { films } = data;
const SIZE = 300;

const state = remember({
  baskets: fields.cells(data.baskets.flat(), 1),
  negatives: fields.choice([0, 1, 2, 3, 4], 2),
  rate: fields.choice([0.02, 0.05, 0.1, 0.2, 0.5], 0.2),
  steps: fields.count(0, 600),
});

const sigmoid = (s) => 1 / (1 + Math.exp(-s));

/** Uniform numbers that are the same on every visit, so that an address stands for one run. */
function randomNumbers() {
  let seed = 2016;
  return () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
}

function draw(shares, random) {
  const target = random();
  return shares.findIndex((_, k) => target < sum(shares.slice(0, k + 1)));
}

function pairsIn(basket) {
  const members = range(films.length).filter((film) => basket[film]);
  return members.flatMap((i) => members.filter((j) => j !== i).map((j) => [i, j]));
}

/** The vectors after some steps, and what the last step saw. */
function run({ baskets, negatives, rate, steps }) {
  const X = rowsOf(baskets, films.length);
  const pairs = X.flatMap(pairsIn);
  const weights = transpose(X).map((column) => sum(column) ** 0.75);
  const noise = scaled(weights, 1 / sum(weights)); // (6)
  const random = randomNumbers();
  const [Q, V] = [[...data.inputs], [...data.outputs]];
  let last = null;
  for (let step = 0; step < steps && pairs.length; step++) {
    const [clue, real] = pairs[Math.floor(random() * pairs.length)];
    const answers = [real, ...range(negatives).map(() => draw(noise, random))];
    const [q, vectors] = [Q[clue], answers.map((k) => V[k])];
    const beliefs = vectors.map((v) => sigmoid(dot(q, v)));
    const slopes = beliefs.map((belief, n) => belief - (n === 0 ? 1 : 0));
    Q[clue] = plus(q, combine(slopes, vectors), -rate); // (4)
    for (const [n, k] of answers.entries()) V[k] = plus(V[k], q, -rate * slopes[n]); // (4)
    last = { clue, answers, q, vectors, beliefs, slopes };
  }
  return { Q, V, last, anyPairs: pairs.length > 0 };
}

const [MARKER, STRETCH] = [9, 3];

function drawPlane({ Q, V, last }) {
  const plane = cleared("svg");
  const reach = Math.ceil(2 * Math.max(1, ...[...Q, ...V].flat().map(Math.abs))) / 2;
  const pixel = ([x, y]) => [x, -y].map((value) => SIZE * (0.5 + (0.45 * value) / reach));
  const join = (from, to, className) => line(plane, [pixel(from), pixel(to)], className);
  const answerColour = (film) =>
    ["grey", "green"][(last?.answers.indexOf(film) ?? -1) + 1] ?? "orange";
  join([-reach, 0], [reach, 0], "axis");
  join([0, -reach], [0, reach], "axis");
  shape(plane, "text", { x: pixel([reach, 0])[0], y: SIZE / 2 + 10 }, reach);
  // One step is shorter than a marker is wide, so a tail starts at the marker's edge.
  const tail = (before, now, colour) => {
    const [from, to] = [before, now].map(pixel);
    const back = plus(from, to, -1);
    const edge = plus(to, unit(back), MARKER);
    line(plane, [edge, plus(edge, back, STRETCH)], colour);
  };
  if (last) {
    tail(last.q, Q[last.clue], "blue");
    last.answers.forEach((film, n) => {
      join(Q[last.clue], V[film], "axis dashed");
      tail(last.vectors[n], V[film], answerColour(film));
    });
  }
  films.forEach(([initial], film) => {
    const [x, y] = pixel(V[film]);
    const look = `hollow ${answerColour(film)}`;
    shape(plane, "rect", { x: x - 7, y: y - 7, width: 14, height: 14, class: look });
    shape(plane, "text", { x, y }, initial);
  });
  films.forEach(([initial], film) => {
    const [x, y] = pixel(Q[film]);
    const look = `hollow ${film === last?.clue ? "blue" : "grey"}`;
    shape(plane, "circle", { cx: x, cy: y, r: 8.5, class: look });
    shape(plane, "text", { x, y }, initial);
  });
}

function drawQuestions(last, negatives) {
  const body = cleared(".questions tbody");
  for (const n of range(negatives + 1)) {
    const label = n === 0 ? "1, real" : "0, made up";
    const made = last
      ? row(body, films[last.answers[n]], [label, last.beliefs[n], last.slopes[n]])
      : row(body, "–", [label, "–", "–"]);
    made.className = n === 0 ? "green" : "orange";
    shade(made.lastChild, last ? Math.abs(last.slopes[n]) : 0);
  }
}

function drawNearest(Q) {
  const body = cleared(".nearest tbody");
  films.forEach((name, i) => {
    const cosines = Q.map((q, j) => (i === j ? -Infinity : dot(unit(q), unit(Q[i]))));
    row(body, name, [films[argmax(cosines)], Math.max(...cosines)]);
  });
}

function describe({ last, anyPairs }, steps) {
  if (!anyPairs) return "No basket holds two films, so there is no pair to learn from.";
  if (!last) return "No step yet: the vectors are random.";
  return `Step ${steps}: the clue is ${films[last.clue]}. Which of these came with it in a basket?`;
}

player(find(".buttons"), state, { stride: 2 });
slider(find(".sliders"), state, "negatives", "Negatives N");
slider(find(".sliders"), state, "rate", "Learning rate η");
for (const textContent of films) add(find(".baskets thead tr"), "th", { textContent });
for (const basket of data.baskets.keys()) {
  const made = row(find(".baskets tbody"), basket + 1, []);
  films.forEach((name, film) => {
    const label = `${name} in basket ${basket + 1}`;
    toggle(add(made, "td"), state, "baskets", basket * films.length + film, label);
  });
}

state.watch((now) => {
  const result = run(now);
  find("[role=status]").textContent = describe(result, now.steps);
  drawPlane(result);
  drawQuestions(result.last, now.negatives);
  drawNearest(result.Q);
});
