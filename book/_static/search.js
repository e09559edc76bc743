// Three changes to Sphinx's search: American spellings find the book's British ones, a chapter's
// name finds that chapter first, and a section on a term comes before the glossary's line on it.

if (typeof Search !== "undefined") {
  const TO_BRITISH = [
    [/(?<=\w{3})or(?=(s|ed|ing|hoods?|ites?)?$)/, "our"],
    [/(?<=\w{3}[iy])z(?=(e[drs]?|ers|ing|ations?)$)/, "s"],
    [/(?<=\w{2}t)er(?=s?$)/, "re"],
    [/(?<=\w{2}t)er(?=(ed|ing)$)/, "r"],
    [/(?<=\w{3}o)g(?=s?$)/, "gue"],
    [/(?<=\w{3}e)l(?=(ed|ing)$)/, "ll"],
  ];
  const CHAPTER_BONUS = 100;
  const SECTION_BONUS = 80;
  const TITLE_BONUS = 50;

  const inBook = (word) => {
    const stem = new Stemmer().stemWord(word);
    return (
      Object.hasOwn(Search._index.terms, stem) || Object.hasOwn(Search._index.titleterms, stem)
    );
  };
  const respelt = (word) => {
    const spellings = TO_BRITISH.map(([ending, british]) => word.replace(ending, british));
    return spellings.find((spelling) => spelling !== word && inBook(spelling)) ?? word;
  };
  const squeezed = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

  const plainQuery = Search.query;
  Search.query = (typed) => {
    const query = typed.toLowerCase().replace(/[a-z]+/g, respelt);
    const wanted = squeezed(query);
    // A chapter goes by the name of its folder, and by its caption in the table of contents.
    const named = [...document.querySelectorAll(".bd-docs-nav .caption")]
      .filter((caption) => wanted.length > 4 && squeezed(caption.textContent).startsWith(wanted))
      .map((caption) => caption.nextElementSibling.querySelector("a").pathname.split("/").at(-2));
    Scorer.score = ([page, title, anchor, , score]) => {
      const [, chapter, number] = page.match(/^notebooks\/(\w+)\/(\d+)/) ?? [];
      const isNamed = chapter && (named.includes(chapter) || squeezed(chapter) === wanted);
      if (isNamed && !anchor) return CHAPTER_BONUS - Number(number);
      if (chapter && anchor && squeezed(anchor) === wanted) return SECTION_BONUS;
      return !anchor && squeezed(title).startsWith(wanted) ? TITLE_BONUS + score : score;
    };
    plainQuery(query);
  };
}
