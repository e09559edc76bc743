// Recorded clusterings of MovieLens 100K, for each cluster count and fuzzifier.

const { add, cleared, find, setAttributes, shade } = parts.dom;
const { fields, remember } = parts.address;
const { argmax } = parts.algebra;
const { choices, films, threshold, cases } = data;
const ROOM_FOR_A_NUMBER = 0.055; // of a bar's width

const middle = (options) => fields.choice(options, options[Math.floor(options.length / 2)]);
const state = remember({
  clusters: middle(choices.clusters),
  fuzzifier: middle(choices.fuzzifier),
});
parts.controls.slider(find(".controls"), state, "clusters", "Clusters");
parts.controls.slider(find(".controls"), state, "fuzzifier", "Fuzzifier");

function drawFilm(parent, title, shares, centres) {
  const box = add(parent, "div", { className: "film", textContent: title });
  const bar = setAttributes(add(box, "div", { className: "shares" }), {
    role: "img",
    "aria-label": `Memberships: ${shares.join(", ")}`,
  });
  const joined = [...shares.keys()].filter((c) => shares[c] > threshold || c === argmax(shares));
  shares.forEach((share, c) => {
    const part = add(bar, "span", { className: joined.includes(c) ? "blue" : "grey" });
    part.textContent = share > ROOM_FOR_A_NUMBER ? c + 1 : "";
    part.style.flex = `${share} 0 0`;
    shade(part, joined.includes(c) ? 1 : 0.45);
  });
  const named = joined.map((c) => `${shares[c].toFixed(2)} in cluster ${c + 1} (${centres[c]})`);
  add(box, "div", { className: "note", textContent: named.join("; ") });
}

state.watch(({ clusters, fuzzifier }) => {
  const forCount = cases[choices.clusters.indexOf(clusters)];
  const { summary, shares, centres } = forCount[choices.fuzzifier.indexOf(fuzzifier)];
  find("[role=status]").textContent = summary;
  const [list, legend] = [cleared(".films"), cleared(".centres")];
  for (const [film, title] of films.entries()) drawFilm(list, title, shares[film], centres);
  for (const textContent of centres) add(legend, "li", { textContent });
});
