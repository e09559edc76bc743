// Five fitted models that answer for the films that the reader likes.
// Each gives `scores` for all films and, if a score is a sum over the liked films, its `terms`.

const { add, cleared, find, number } = parts.dom;
const { fields, remember } = parts.address;
const { button, slider } = parts.controls;
const { argmax, combine, dot, gram, plus, range, rowsOf, scaled, solver, times, unit } =
  parts.algebra;
const { ids, titles, baskets } = data;
const LENGTH = 8;
const MOST_LIKED = 40;

function unpacked({ bytes, scale, width }) {
  const text = atob(bytes);
  const values = new Float64Array(text.length / 2);
  for (let n = 0; n < values.length; n++) {
    const unsigned = text.charCodeAt(2 * n) + 256 * text.charCodeAt(2 * n + 1);
    values[n] = scale * (unsigned < 32768 ? unsigned : unsigned - 65536);
  }
  return rowsOf(values, width);
}

const ones = (like) => like.map(() => 1);
const total = (rows) => combine(ones(rows), rows);
const fans = ids.map(() => []);
baskets.forEach((basket, user) => {
  for (const film of basket) fans[film].push(user);
});
const counts = fans.map((users) => users.length);

/** By Woodbury's identity, P = (I − Xᵀ(XXᵀ + λI)⁻¹X) / λ, and the weights are B = I − P / diag(P). */
function ease({ penalty, diagonal }) {
  const [diagonalOfP] = unpacked(diagonal);
  const shared = baskets.map(() => new Float64Array(baskets.length));
  for (const users of fans) for (const a of users) for (const b of users) shared[a][b] += 1;
  for (const user of shared.keys()) shared[user][user] += penalty;
  const solve = solver(shared);
  const known = new Map();

  /** A liked film's row of B, right everywhere but at that film, which is never recommended. */
  function weightsOf(film) {
    if (!known.has(film)) {
      const column = new Float64Array(baskets.length);
      for (const user of fans[film]) column[user] = 1;
      const solved = solve(column);
      const summed = (users) => users.reduce((sum, user) => sum + solved[user], 0);
      const weights = fans.map((users, other) => summed(users) / penalty / diagonalOfP[other]);
      known.set(film, weights);
    }
    return known.get(film);
  }

  return (liked) => {
    const rows = liked.map(weightsOf);
    return { scores: total(rows), terms: (film) => rows.map((weights) => weights[film]) };
  };
}

/** The new user's vector is one least-squares solve, with the films' vectors held fixed. */
function ials({ vectors, confidence, penalty }) {
  const Q = unpacked(vectors);
  const ofAllFilms = gram(Q, ones(Q), penalty);
  return (liked) => {
    const own = liked.map((film) => Q[film]);
    const extra = gram(own, scaled(ones(own), confidence - 1), 0);
    const solve = solver(ofAllFilms.map((row, n) => plus(row, extra[n])));
    const shares = own.map((q) => solve(scaled(q, confidence)));
    return { scores: times(Q, total(shares)), terms: (film) => times(shares, Q[film]) };
  };
}

function item2vec({ directions }) {
  const Q = unpacked(directions);
  return (liked, bonus) => {
    const shares = liked.map((film) => scaled(Q[film], 1 / liked.length));
    const mean = total(shares);
    const withoutBonus = Q.map((q) => dot(q, mean));
    const scores = withoutBonus.map((cosine, film) => cosine + bonus * Math.log1p(counts[film]));
    return { scores, withoutBonus, terms: (film) => times(shares, Q[film]) };
  };
}

function dmf({ first, second, biases, vectors }) {
  const [W1, W2, [b1], [b2], Q] = [first, second, ...biases, vectors].map(unpacked);
  return (liked) => {
    const hidden = plus(total(liked.map((film) => W1[film])), b1).map((z) => Math.max(z, 0));
    const p = plus(combine(hidden, W2), b2);
    return { scores: times(Q, unit(p)) };
  };
}

const models = [
  { name: "Popularity", score: "users who like it", digits: 0, answer: () => ({ scores: counts }) },
  { name: "EASE", score: "summed weights", digits: 3, answer: ease(data.ease) },
  { name: "iALS", score: "dot product", digits: 3, answer: ials(data.ials) },
  { name: "item2vec", score: "mean cosine + bonus", digits: 3, answer: item2vec(data.item2vec) },
  { name: "DMF", score: "cosine of the towers", digits: 3, answer: dmf(data.dmf) },
];

const positions = new Map(ids.map((id, film) => [id, film]));
const areFilms = (liked) =>
  liked.length <= MOST_LIKED &&
  new Set(liked).size === liked.length &&
  liked.every((id) => positions.has(id));
const { popularity } = data.item2vec;
const bonuses = [...new Set([0, 0.01, 0.02, 0.04, 0.1, popularity])].sort((a, b) => a - b);
const state = remember({
  liked: fields.numbers(data.first, areFilms),
  bonus: fields.choice(bonuses, popularity),
});

/** A press puts another film under the finger, which the second half of a double tap would hit. */
const once = (action) => (event) => event.detail < 2 && action();

function like(film) {
  const liked = [...state.now.liked, ids[film]];
  if (areFilms(liked)) state.set({ liked });
  else if (liked.length <= MOST_LIKED) notice.textContent = `You already like ${titles[film]}.`;
  else notice.textContent = `The list is full at ${MOST_LIKED} films. Take one out first.`;
}

/** The list's buttons are made anew, so the focus passes to the one that takes this one's place. */
function keepOnly(liked, place) {
  state.set({ liked });
  (find(".liked").children[place] ?? searchBox).focus();
}

function drawLiked(liked) {
  const chips = cleared(".liked");
  liked.forEach((id, place) => {
    const title = titles[positions.get(id)];
    const remove = once(() => keepOnly(liked.toSpliced(place, 1), place));
    button(chips, `${title} ✕`, remove, { ariaLabel: `Remove ${title}` });
  });
  if (liked.length) button(chips, "Clear", () => keepOnly([], 0), { className: "link" });
  notice.textContent = liked.length
    ? `For someone who likes ${liked.length === 1 ? "this film" : `these ${liked.length} films`}:`
    : "Add a film. Until then, only popularity has anything to go on.";
}

// The rows stay and only their text changes, so the one that was pressed keeps the focus.
function makeColumn({ name, score }) {
  const section = add(find(".lists"), "section", { ariaLabel: name });
  const header = add(section, "header");
  add(header, "b", { textContent: name });
  add(header, "small", { textContent: score });
  const list = add(section, "ol");
  const rows = range(LENGTH).map(() => {
    const item = add(list, "li");
    return { link: button(item, "", null, { className: "link" }), about: add(item, "small") };
  });
  return { section, rows };
}

function best(scores, liked) {
  const unseen = [...ids.keys()].filter((film) => !liked.includes(film));
  return unseen.sort((a, b) => scores[b] - scores[a] || counts[b] - counts[a]).slice(0, LENGTH);
}

function drawColumn({ rows }, { answer, digits }, liked, bonus) {
  const { scores, terms, withoutBonus } = answer(liked, bonus);
  const listed = best(scores, liked);
  const byTaste = withoutBonus ? best(withoutBonus, liked) : listed;
  rows.forEach(({ link, about }, rank) => {
    const film = listed[rank];
    link.textContent = titles[film];
    link.onclick = once(() => like(film));
    about.replaceChildren();
    number(about, scores[film], digits);
    if (!byTaste.includes(film)) about.append(", because it is popular");
    else if (terms && liked.length > 1) {
      about.append(", because of ");
      const title = titles[liked[argmax(terms(film))]];
      add(about, "i", { textContent: title.replace(/ \(.*\) \(/, " (") });
    }
  });
}

const notice = find(".liked + p");
const searchBox = parts.titles.finder(find(".search"), {
  label: "Add a film that you like",
  titles,
  likes: counts,
  onChoice: like,
});
find(".lists").style.setProperty("--length", LENGTH);
const columns = models.map(makeColumn);
slider(find(".bonus"), state, "bonus", "item2vec's bonus for popularity, β");

state.watch((now) => {
  const liked = now.liked.map((id) => positions.get(id));
  drawLiked(now.liked);
  columns.forEach((column, n) => {
    column.section.hidden = n > 0 && !liked.length;
    if (!column.section.hidden) drawColumn(column, models[n], liked, now.bonus);
  });
});
