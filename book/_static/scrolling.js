// Mark the tables and equations that are wider than the page, so that readers see there is more.

{
  const BOXES = "div.math, .recbook-table > div, .pst-scrollable-table-container, .text_html";

  const mark = (box) => {
    const beyond = box.scrollWidth - box.clientWidth;
    box.classList.toggle("scrolls", beyond > 2);
    box.classList.toggle("more-right", beyond - box.scrollLeft > 2);
    if (beyond > 2)
      box.tabIndex = 0; // the arrow keys then scroll it
    else box.removeAttribute("tabindex");
  };

  const boxes = [...document.querySelectorAll(BOXES)];
  const markAll = () => boxes.forEach(mark);
  // The article changes size with the window, as equations are typeset, and as folds open.
  const sizes = new ResizeObserver(() => requestAnimationFrame(markAll));
  for (const article of document.querySelectorAll("article")) sizes.observe(article);
  for (const box of boxes) box.addEventListener("scroll", () => mark(box), { passive: true });
}
