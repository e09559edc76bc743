// Finding a title from what people type.

const { add, setAttributes } = parts.dom;
const SUGGESTIONS = 6;
const PLAIN_LETTERS = { ø: "o", ß: "ss", æ: "ae", œ: "oe", ł: "l", ð: "d", "&": " and " };
const SEQUELS = new Map("ii iii iv v vi vii viii ix".split(" ").map((roman, n) => [roman, n + 2]));
const ARTICLE_LAST = /^(.*), (the|an?|l[aeo]s?|l['’]|el|il|der|die|das)$/i;

/** The words of a text, without case, accents or punctuation. */
function words(text) {
  const lower = text.normalize("NFKD").toLowerCase();
  const plain = lower.replace(/[\p{M}'’‘`]/gu, "").replace(/./g, (c) => PLAIN_LETTERS[c] ?? c);
  // Some bands have a name that is all punctuation.
  return plain.match(/[\p{L}\p{N}]+/gu) ?? lower.match(/\S+/g) ?? [];
}

/** A title's words, and the figure for each Roman numeral among them. */
const withFigures = (own) => [
  ...own,
  ...own.flatMap((word) => SEQUELS.get(word)?.toString() ?? []),
];

const squeezed = (text) => words(text).join("");

/** All that counts as the whole title. MovieLens writes "Postman, The (Postino, Il) (1994)". */
function fullNames(title) {
  const year = title.match(/\((\d{4})\)\s*$/)?.[1] ?? "";
  const names = title.split(/[()]/).flatMap((part) => {
    const name = part.trim().replace(/^a\.k\.a\. /, "");
    const [, rest, article] = name.match(ARTICLE_LAST) ?? [];
    if (rest) return [name, rest, `${article} ${rest}`];
    return name && name !== year ? [name, name.replace(/^the /i, "")] : [];
  });
  return [title, ...names, ...names.map((name) => `${name} ${year}`)].map(squeezed);
}

/** A function from a query to the positions of its matches: closest first, then most liked. */
function searcher(titles, likes) {
  let entries = null;
  return (query) => {
    entries ??= titles.map((title) => ({
      words: withFigures(words(title)),
      names: fullNames(title),
    }));
    const typed = words(query);
    const whole = typed.join("");
    if (!whole) return [];
    const tests = [
      (entry) => entry.names.includes(whole),
      (entry) => typed.every((word) => entry.words.includes(word)),
      (entry) => typed.every((word) => entry.words.some((own) => own.startsWith(word))),
      (entry) => whole.length > 3 && entry.names.some((name) => name.includes(whole)),
    ];
    const closeness = entries.map((entry) => tests.findIndex((test) => test(entry)));
    return [...titles.keys()]
      .filter((item) => closeness[item] >= 0)
      .sort((a, b) => closeness[a] - closeness[b] || likes[b] - likes[a]);
  };
}

/** A search box with suggestions. It calls `onChoice` with the position of the chosen title. */
function finder(parent, { label, titles, likes, onChoice }) {
  const search = searcher(titles, likes);
  const box = add(parent, "div", { className: "finder" });
  const input = add(add(box, "label", { textContent: label }), "input", {
    ...parts.controls.NOT_REFILLED,
    type: "text",
    placeholder: "Type a few letters",
    spellcheck: false,
  });
  const id = `suggestions-${Math.random().toString(36).slice(2)}`;
  const list = setAttributes(add(box, "div", { id, ariaLabel: label }), { role: "listbox" });
  const notice = setAttributes(add(box, "p", { className: "note" }), { "aria-live": "polite" });
  setAttributes(input, { role: "combobox", "aria-controls": id, "aria-autocomplete": "list" });
  let found = [];
  let active = 0;

  function suggest(items, place = 0) {
    [found, active] = [items, place];
    list.replaceChildren();
    found.forEach((item, n) => {
      const option = add(list, "div", { id: `${id}-${n}`, textContent: titles[item] });
      setAttributes(option, { role: "option", "aria-selected": n === active });
      option.onclick = () => choose(item);
    });
    list.hidden = !found.length;
    input.ariaExpanded = String(found.length > 0);
    input.setAttribute("aria-activedescendant", found.length ? `${id}-${active}` : "");
  }

  function choose(item) {
    input.value = "";
    suggest([]);
    onChoice(item);
  }

  input.oninput = () => {
    const query = input.value.trim();
    suggest(search(query).slice(0, SUGGESTIONS));
    notice.textContent = query && !found.length ? `Nothing here is called “${query}”.` : "";
  };
  input.onfocus = input.oninput;
  input.onblur = () => suggest([]);
  list.onmousedown = (event) => event.preventDefault(); // the box keeps the focus
  input.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (!found.length || event.isComposing) return;
    if (move !== undefined) suggest(found, (active + move) % found.length);
    else if (event.key === "Enter") choose(found[active]);
    else if (event.key === "Escape") suggest([]);
    else return;
    event.preventDefault();
  };
  suggest([]);
  return input;
}

parts.titles = { finder };
