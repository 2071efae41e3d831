// The report around the viewer: an index where there are several threads.

(() => {
  "use strict";
  const { h, mount, preview } = Rejoinder;
  const main = document.querySelector("main");
  const threads = [...document.querySelectorAll("[data-thread]")].map((element) => JSON.parse(element.textContent));
  const pageTitle = document.title;
  const isAlone = threads.length === 1;
  // A notebook's frame has no address of its own.
  const hasAddress = location.protocol !== "about:";
  let viewer, index;

  function indexPage() {
    const items = threads.map((data, place) => h("li", preview(data, `#thread=${place + 1}`)));
    const narrow = ({ target }) => {
      const words = target.value.toLowerCase().split(/\s+/);
      for (const item of items) item.hidden = !words.every((word) => item.textContent.toLowerCase().includes(word));
    };
    const search = h("input", {
      type: "search",
      placeholder: "Find a thread",
      "aria-label": "Find a thread",
      oninput: narrow,
    });
    const head = h("header.rj-header", h("h1", pageTitle), items.length > 0 && h("div.rj-filters", search));
    const lost = h("p.rj-notice", { role: "alert" }, "This link is to a thread that is not in this report.");
    return h("div.rj-viewer.rj-index", lost, head, h("ol", items));
  }

  function open(data) {
    if (viewer || index) scrollTo(0, 0);
    viewer?.destroy();
    document.title = data?.title ?? pageTitle;
    if (!data) {
      viewer = null;
      return main.replaceChildren((index ??= indexPage()));
    }
    const element = h("div");
    main.replaceChildren(
      isAlone ? "" : h("nav.rj-viewer.rj-back", h("a", { href: "#" }, `← All ${pageTitle}`)),
      element,
    );
    viewer = mount(element, data, { address: hasAddress });
  }

  function route() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const data = threads[isAlone ? 0 : asked.get("thread") - 1];
    if (!viewer || viewer.data !== data) open(data);
    if (index) index.firstChild.hidden = Boolean(data) || !asked.has("thread");
  }

  addEventListener("popstate", route);
  route();
})();
