// The browser's half of page.py. It can run again with any run of a page.

// On a phone the menu lies over the page, so a choice in it must also put it away.
window.closeMenu ??= ({ target }) => {
  if (target.closest(".st-key-navigation a") && matchMedia("(max-width: 767px)").matches) {
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  }
};
document.addEventListener("click", window.closeMenu);

const scrollOnce = (wanted) => {
  if (!wanted || window.scrolledFor === wanted.request) return;
  window.scrolledFor = wanted.request;
  const main = document.querySelector("[data-testid=stMain]");
  if (!wanted.key) {
    main.scrollTo(0, 0);
    // The keyboard and a screen reader start again from the top too.
    const title = main.querySelector("h1");
    if (title) Object.assign(title, { tabIndex: -1 }).focus({ preventScroll: true });
    return;
  }
  const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
  // The element can take some frames to get its height.
  const show = (tries) => {
    const element = main.querySelector(`.st-key-${wanted.key.replace(/[^\w-]/g, "-")}`);
    if (element?.offsetHeight) element.scrollIntoView({ behavior, block: "nearest" });
    else if (tries) setTimeout(show, 100, tries - 1);
  };
  setTimeout(show, 100, 30);
};
