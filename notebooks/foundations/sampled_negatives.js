// Two models' expected hit ratios against a sample of negatives, from each user's full rank.

const { cleared, find, line, row, shade, shape } = parts.dom;
const { fields, remember } = parts.address;
const { slider } = parts.controls;
const { range, sum } = parts.algebra;
const { others, above } = data; // for each user, M - 1 and, under each model, p - 1
const COLOURS = ["blue", "orange"];
const PLOT = { left: 48, right: 285, middle: 105, reach: 75, bottom: 195 };

const models = Object.keys(above);
const ALL = Math.max(...others);
const sizes = [...[20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000].filter((n) => n < ALL), ALL];
const state = remember({
  negatives: fields.choice(sizes, ALL),
  k: fields.choice([1, 3, 5, 10, 15], 10),
});
const sizeText = (size) => (size === ALL ? "all" : String(size));

const logFactorials = [0];
for (let n = 1; n <= ALL; n++) logFactorials.push(logFactorials[n - 1] + Math.log(n));

function logChoose(n, r) {
  return r < 0 || r > n ? -Infinity : logFactorials[n] - logFactorials[r] - logFactorials[n - r];
}

function hitRatio(model, negatives, k) {
  const chances = above[model].map((better, user) => {
    const [pool, N] = [others[user], Math.min(negatives, others[user])];
    const logWays = (b) => logChoose(better, b) + logChoose(pool - better, N - b);
    return sum(range(k).map((b) => Math.exp(logWays(b) - logChoose(pool, N)))); // Eq. (5)
  });
  return sum(chances) / chances.length;
}

function drawLeads(leads, negatives) {
  const plot = cleared("svg");
  const { left, right, middle, reach, bottom } = PLOT;
  const limit = Math.ceil(50 * Math.max(...leads.map(Math.abs), 1e-9)) / 50;
  const x = (size) =>
    left + ((right - left) * Math.log(size / sizes[0])) / Math.log(ALL / sizes[0]);
  const y = (lead) => middle - (reach * lead) / limit;
  const label = (across, down, text) => shape(plot, "text", { x: across, y: down }, text);
  for (const lead of [-limit, 0, limit]) {
    const ends = [left, right].map((end) => [end, y(lead)]);
    line(plot, ends, "axis");
    label(left / 2, y(lead), Math.abs(lead).toFixed(2));
  }
  for (const size of [20, 50, 100, 300, ALL]) label(x(size), bottom, sizeText(size));
  label((left + right) / 2, bottom + 22, "sampled negatives");
  label((left + right) / 2, y(limit) - 14, `↑ ${models[0]} leads`);
  label(right - 75, y(-limit) - 14, `↓ ${models[1]} leads`);
  const curve = sizes.map((size, n) => [x(size), y(leads[n])]);
  line(plot, curve, "grey");
  const lead = leads[sizes.indexOf(negatives)];
  const look = `solid ${COLOURS[lead > 0 ? 0 : 1]}`;
  shape(plot, "circle", { cx: x(negatives), cy: y(lead), r: 7, class: look });
}

slider(find(".controls"), state, "negatives", "Negatives N", sizeText);
slider(find(".controls"), state, "k", "Length of the list, k");

state.watch(({ negatives, k }) => {
  const curves = models.map((model) => sizes.map((size) => hitRatio(model, size, k)));
  const leads = sizes.map((_, n) => curves[0][n] - curves[1][n]);
  const at = sizes.indexOf(negatives);
  const order = leads[at] > 0 ? [0, 1] : [1, 0];
  const body = cleared("tbody");
  for (const m of order) {
    const made = row(body, models[m], [curves[m][at], curves[m].at(-1)], 3);
    made.className = COLOURS[m];
    shade(made.firstChild, 0.6);
  }
  const reversed = leads[at] > 0 !== leads.at(-1) > 0;
  find("[role=status]").textContent =
    `${models[order[0]]} leads by ${Math.abs(leads[at]).toFixed(3)}` +
    (reversed ? ", though it trails among all the items." : ".");
  drawLeads(leads, negatives);
});
