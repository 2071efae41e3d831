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

  const FIGURES = { posts: "Posts", people: "People", support: "Supporting replies", attack: "Attacking replies" };
  const NOTE =
    "The shares are of judged replies, each toward the post that it answers: they are not sides. " +
    "A model's labels are often wrong, so a small gap between threads means little.";

  /** A row for each thread. A figure's heading sorts by it. */
  function comparison() {
    const figures = Object.keys(FIGURES).filter((name) => threads.some(({ row }) => row[name] !== null));
    const hasSides = threads.some(({ row }) => row.sides.length > 0);
    const figure = (name, value) =>
      h(
        "td.rj-figure",
        { "data-name": FIGURES[name] },
        value !== null && value.toLocaleString("en") + (name === "support" || name === "attack" ? "%" : ""),
      );
    const side = ([text, count]) => h("p", h("bdi", text), count);
    const items = threads.map((data, place) =>
      h(
        "tr",
        h("td", preview(data, `#thread=${place + 1}`)),
        figures.map((name) => figure(name, data.row[name])),
        hasSides && h("td.rj-counts", data.row.sides.map(side)),
      ),
    );
    const body = h("tbody", items);
    const sort = (name, heading) => {
      const sign = heading.ariaSort === "descending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "descending" : "ascending";
      const size = (place) => (threads[place].row[name] === null ? -1e15 : sign * threads[place].row[name]);
      for (const place of [...items.keys()].sort((a, b) => size(b) - size(a))) body.append(items[place]);
    };
    const headings = figures.map((name, at) =>
      h("th.rj-figure", h("button.rj-link", { onclick: () => sort(name, headings[at]) }, FIGURES[name])),
    );
    const table = h("table", h("thead", h("tr", h("th", "Thread"), headings, hasSides && h("th", "Sides"))), body);
    return { items, shown: [table, figures.includes("attack") && h("p.rj-note", NOTE)] };
  }

  function indexPage() {
    const { items, shown } = comparison();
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
    return h("div.rj-viewer.rj-index", lost, head, shown);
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
