// Two towers trained on a small matrix, under ce and nce. Numbers in brackets are the page's equations.

const { add, cleared, find, row, shade } = parts.dom;
const { fields, remember } = parts.address;
const { menu, player } = parts.controls;
const { combine, dot, norm, plus, range, rowsOf, sum, times, transpose, unit } = parts.algebra;
const { users, films, rate } = data;
const TOP = 5;
const CLAMP = 1e-6;
const TARGETS = {
  ce: (stars) => (stars > 0 ? 1 : 0),
  nce: (stars) => stars / TOP, // (6)
};

const state = remember({
  ratings: fields.cells(data.ratings.flat(), TOP),
  steps: fields.count(0, data.steps),
});

function tower(x, [W1, W2, b2]) {
  const l1 = combine(x, W1); // (2)
  const top = plus(combine(l1, W2), b2).map((z) => Math.max(z, 0)); // (3)
  return { x, l1, top, direction: unit(top) };
}

function forward(Y, [userWeights, itemWeights]) {
  const ps = Y.map((x) => tower(x, userWeights));
  const qs = transpose(Y).map((x) => tower(x, itemWeights));
  const cosines = ps.map((p) => qs.map((q) => dot(p.direction, q.direction))); // (4)
  return { ps, qs, cosines };
}

/** A tower's weights after one step. `slopes` and `cosines` have a row for each of `own`. */
function descend([W1, W2, b2], own, others, slopes, cosines) {
  const directions = others.map((other) => other.direction);
  const deltas = own.map(({ top, direction }, n) => {
    const turn = plus(combine(slopes[n], directions), direction, -dot(slopes[n], cosines[n])); // (9)
    const length = norm(top);
    return turn.map((value, k) => (top[k] > 0 ? value / length : 0)); // (10)
  });
  const below = deltas.map((delta) => times(W2, delta));
  const stepped = (weights, inputs, gradients) =>
    transpose(inputs).map((input, k) => plus(weights[k], combine(input, gradients), -rate)); // (10)
  const [xs, l1s] = [own.map(({ x }) => x), own.map(({ l1 }) => l1)];
  const biases = plus(b2, transpose(deltas).map(sum), -rate);
  return [stepped(W1, xs, below), stepped(W2, l1s, deltas), biases];
}

function step(Y, target, weights) {
  const { ps, qs, cosines } = forward(Y, weights);
  const slope = (y, t) => (y > CLAMP && y < 1 - CLAMP ? (y - t) / (y * (1 - y)) : 0); // (7)
  const slopes = cosines.map((ys, u) => ys.map((y, i) => slope(y, target(Y[u][i]))));
  return [
    descend(weights[0], ps, qs, slopes, cosines),
    descend(weights[1], qs, ps, transpose(slopes), transpose(cosines)),
  ];
}

// Each loss's weights after every step so far, so that playing does not start afresh in each frame.
let trained = { ratings: null };

function cosinesAfter({ ratings, steps }, loss) {
  if (trained.ratings !== ratings) trained = { ratings, ce: [data.weights], nce: [data.weights] };
  const [Y, history] = [rowsOf(ratings, films.length), trained[loss]];
  while (history.length <= steps) history.push(step(Y, TARGETS[loss], history.at(-1)));
  return forward(Y, history[steps]).cosines;
}

for (const table of root.querySelectorAll(".ratings, .ce, .nce")) {
  const heading = add(add(table, "thead"), "tr");
  for (const textContent of ["", ...films]) add(heading, "th", { textContent });
  add(table, "tbody");
}
const starOptions = range(TOP + 1).map((stars) => [stars, stars || "–"]);
const menus = users.flatMap((user, u) => {
  const made = row(find(".ratings tbody"), user, []);
  return films.map((film, i) => {
    const cell = u * films.length + i;
    const rateAs = (stars) => state.set({ ratings: state.now.ratings.with(cell, Number(stars)) });
    return menu(add(made, "td"), starOptions, rateAs, { ariaLabel: `${user}'s stars for ${film}` });
  });
});
player(find(".controls"), state, { stride: 2, play: "Train" });

state.watch((now) => {
  for (const [cell, select] of menus.entries()) select.value = now.ratings[cell];
  find("[role=status]").textContent = now.steps
    ? `After step ${now.steps} of ${data.steps}.`
    : "No step yet: the weights are random, and the two losses agree.";
  const means = cleared(".means tbody");
  for (const loss of Object.keys(TARGETS)) {
    const cosines = cosinesAfter(now, loss);
    const body = cleared(`.${loss} tbody`);
    users.forEach((user, u) => {
      const cells = row(body, user, cosines[u]).querySelectorAll("td");
      cells.forEach((cell, i) => {
        shade(cell, cosines[u][i]);
        cell.classList.toggle("rated", now.ratings[u * films.length + i] > 0);
      });
    });
    const byStars = range(TOP + 1).map((stars) => {
      const alike = cosines.flat().filter((_, cell) => now.ratings[cell] === stars);
      return alike.length ? sum(alike) / alike.length : "–";
    });
    row(means, loss, byStars);
  }
});
