// Maps of the items under several methods, with one item and its nearest neighbours marked.

const { add, find, setAttributes } = parts.dom;
const { fields, remember } = parts.address;
const { button, menu } = parts.controls;
const { argmax } = parts.algebra;
const { films: items, methods, first, noun = "film" } = data;
const SIZE = 1200; // of a canvas, which is three pixels to each of the page's
const MOST_GENRES = 20;

const titles = items.map(([title]) => title);
const genresOf = items.map(([, genres]) => (genres ? genres.split(", ") : []));
const likes = items.map(([, , count]) => count);

function commonGenres() {
  const counts = new Map();
  for (const genre of genresOf.flat()) counts.set(genre, (counts.get(genre) ?? 0) + 1);
  const commonest = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
  return commonest.slice(0, MOST_GENRES).sort();
}

// The address holds the title, which outlasts a rebuild. Items that share one are numbered.
const taken = new Map();
const keys = titles.map((title) => {
  taken.set(title, (taken.get(title) ?? 0) + 1);
  return taken.get(title) > 1 ? `${title} #${taken.get(title)}` : title;
});
const genres = commonGenres();
const state = remember({
  title: fields.choice(keys, keys[first]),
  genre: fields.choice(["", ...genres], ""),
});
const choose = (item) => state.set({ title: keys[item] });

function makePanel({ name, points, neighbours }) {
  const box = add(find(".panels"), "div");
  add(box, "b", { textContent: name });
  const canvas = setAttributes(add(box, "canvas", { width: SIZE, height: SIZE }), {
    role: "img",
    "aria-label": `Map under ${name}, with the chosen ${noun} and its neighbours marked`,
  });
  const spots = points.map((point) => point.map((share) => SIZE * (0.04 + 0.92 * share)));
  canvas.onclick = (event) => {
    const [x, y] = [event.offsetX, event.offsetY].map((v) => (v * SIZE) / canvas.clientWidth);
    choose(argmax(spots.map((spot) => -Math.hypot(spot[0] - x, spot[1] - y))));
  };
  // The rows stay and only their text changes, so the one that was pressed keeps the focus.
  const list = add(box, "ol", { ariaLabel: `Nearest neighbours under ${name}` });
  const rows = neighbours[first].map(() => {
    const row = add(list, "li");
    return { link: button(row, "", null, { className: "link" }), about: add(row, "small") };
  });
  return { pen: canvas.getContext("2d"), rows, spots, neighbours };
}

function drawPanel({ pen, rows, spots, neighbours }, chosen, genre) {
  function dots(which, radius, colour) {
    pen.fillStyle = colour;
    for (const item of which) {
      pen.beginPath();
      pen.arc(...spots[item], radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`);
  const inGenre = [...items.keys()].filter((item) => genresOf[item].includes(genre));
  pen.clearRect(0, 0, SIZE, SIZE);
  dots(items.keys(), 5, "#8c8c8c70");
  dots(inGenre, 7, colour("green"));
  dots(neighbours[chosen], 17, "white");
  dots(neighbours[chosen], 14, colour("blue"));
  dots([chosen], 25, "white");
  dots([chosen], 22, colour("orange"));
  neighbours[chosen].forEach((other, n) => {
    rows[n].link.textContent = titles[other];
    rows[n].link.onclick = () => choose(other);
    rows[n].about.textContent = genresOf[other].join(", ");
  });
}

find(".try span").textContent =
  `find any ${noun} that you know well, and judge whose neighbours you would rather be offered.` +
  (genres.length ? " Then mark a genre, and see whether it keeps together." : "");
const article = /^[aeiou]/.test(noun) ? "an" : "a";
parts.titles.finder(find(".search"), {
  label: `Find ${article} ${noun}`,
  titles,
  likes,
  onChoice: choose,
});
const genreLabel = add(find(".controls"), "label", { textContent: "Mark a genre in green " });
genreLabel.hidden = !genres.length;
const genreOptions = [["", "none"], ...genres.map((genre) => [genre, genre])];
const genreMenu = menu(genreLabel, genreOptions, (genre) => state.set({ genre }));
const panels = methods.map(makePanel);

state.watch(({ title, genre }) => {
  const chosen = keys.indexOf(title);
  const about = [titles[chosen], genresOf[chosen].join(", ")].filter(Boolean).join(": ");
  find("[role=status]").textContent = `${about}. Liked by ${likes[chosen]} users.`;
  genreMenu.value = genre;
  for (const panel of panels) drawPanel(panel, chosen, genre);
});
