// From a review to a prior, and on to a venue's vector. Numbers in brackets are the page's equations.

const { add, cleared, find, line, number, row, shade, shape } = parts.dom;
const { fields, remember } = parts.address;
const { slider, toggle } = parts.controls;
const { argmax, combine, dot, gram, plus, range, solver, sum, times } = parts.algebra;
const { kinds, filters, W1, W2, P, confidence, tastes } = data;
const TRUSTS = [0.01, 0.1, 0.3, 1, 2, 3, 5, 10, 20, 50, 100, 1000];
const LONGEST = 300;
const SIZE = 300;

const state = remember({
  review: fields.text(data.review, LONGEST),
  visits: fields.cells(data.visits, 1),
  trust: fields.choice(TRUSTS, 3),
});

/** A word's vector has a 1 for each kind of word that it is. */
const embed = (word) => Object.values(kinds).map((known) => (known.includes(word) ? 1 : 0));

/** Each filter's scores along the text, and the best of them. */
function read(words) {
  return filters.map(({ weights, bias }) => {
    const width = weights.length / Object.keys(kinds).length;
    const phrase = (n) => range(width).flatMap((offset) => embed(words[n + offset]));
    const scores = words.map((_, n) => Math.max(0, dot(weights, phrase(n)) + bias));
    return { width, scores, pooled: Math.max(0, ...scores) }; // (6)
  });
}

function venueVector(visits, trust, prior) {
  if (!sum(visits)) return prior;
  const weights = visits.map((visited) => (visited ? confidence : 1));
  const evidence = weights.map((weight, u) => weight * visits[u]);
  return solver(gram(P, weights, trust))(plus(combine(evidence, P), prior, trust)); // (4)
}

/** Green for a filter that counts in the venue's favour, and orange for one that counts against. */
const colourOf = (f) => (sum(W1.map((weights) => weights[f])) > 0 ? "green" : "orange");

function drawReading(words, readings) {
  const text = cleared(".words");
  text.ariaLabel = "The review, with the phrases that fire a filter marked";
  words.forEach((textContent, n) => {
    const span = add(text, "span", { textContent });
    const covers = ({ width, scores }) => range(width).some((back) => scores[n - back] > 0);
    const widest = readings.findLastIndex(covers);
    if (widest >= 0) {
      span.className = colourOf(widest);
      shade(span, 0.4 * readings[widest].width);
    }
    text.append(" ");
  });
  const body = cleared(".filters tbody");
  readings.forEach(({ width, scores, pooled }, f) => {
    const best = pooled ? words.slice(argmax(scores), argmax(scores) + width).join(" ") : "–";
    const made = row(body, filters[f].name, [best, pooled], 0);
    made.className = colourOf(f);
    shade(made.lastChild, pooled);
  });
}

/** A vector is drawn at the mean scores that it gets from the people of each taste. */
function drawPlane(prior, path, q) {
  const plane = cleared("svg");
  const [across, up] = Object.values(tastes);
  const place = (x, y) => [SIZE * (0.42 + 0.38 * x), SIZE * (0.58 - 0.38 * y)];
  const pixel = (vector) => place(dot(across, vector), dot(up, vector));
  const label = ([x, y], text) => shape(plane, "text", { x, y }, text);
  line(plane, [place(-1, 0), place(1.4, 0)], "axis");
  line(plane, [place(0, -1), place(0, 1.25)], "axis");
  for (const tick of [place(1, -0.16), place(-0.16, 1)]) label(tick, "1");
  label(place(0.85, -0.36), `score with ${Object.keys(tastes)[0]} →`);
  label(place(0, 1.42), `↑ score with ${Object.keys(tastes)[1]}`);
  line(plane, path.map(pixel), "dashed grey");
  const mark = (vector, r, colour, letter) => {
    const [cx, cy] = pixel(vector);
    shape(plane, "circle", { cx, cy, r, class: `hollow ${colour}` });
    label([cx, cy], letter);
  };
  if (path.length) mark(path[0], 11, "grey", "✓");
  mark(prior, 11, "green", "t");
  mark(q, 8, "blue", "q");
}

const box = Object.assign(find("textarea"), { maxLength: LONGEST });
box.oninput = () => state.set({ review: box.value });
for (const [kind, known] of Object.entries(kinds)) {
  add(find("details ul"), "li", { textContent: `${kind}: ${known.join(", ")}` });
}
slider(find(".controls"), state, "trust", "Trust in the text, λ");
const scoreCells = data.users.map((name, u) => {
  const made = row(find(".people tbody"), name, []);
  toggle(add(made, "td"), state, "visits", u, `${name} checked in`);
  return add(made, "td");
});

state.watch(({ review, visits, trust }) => {
  if (box.value !== review) box.value = review;
  const words = review.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const readings = read(words);
  const z = readings.map(({ pooled }) => pooled);
  const prior = times(W2, times(W1, z).map(Math.tanh)); // (6)
  const q = venueVector(visits, trust, prior);
  const path = sum(visits) ? TRUSTS.map((other) => venueVector(visits, other, prior)) : [];
  drawReading(words, readings);
  drawPlane(prior, path, q);
  times(P, q).forEach((score, u) => {
    scoreCells[u].replaceChildren();
    number(scoreCells[u], score);
    shade(scoreCells[u], score);
  });
  const said = sum(z) ? "The text" : "No filter fires, so the prior is zero. It";
  find("[role=status]").textContent = sum(visits)
    ? `${said} is weighed against ${sum(visits)} of ${visits.length} users checking in.`
    : `${said} decides alone, because nobody has checked in.`;
});
