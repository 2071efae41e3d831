// How a file was read: the reader's notes, a table's first rows, and a form to read it another way.

import { sentence } from "./api.js";
import { count, fill, h } from "./ui.js";

const COLUMNS = {
  text: "Text column",
  author: "Author column",
  id: "Id column",
  parent: "Parent column",
  thread: "Thread column",
  title: "Title column",
  time: "Time column",
  votes: "Votes column",
};
const FIELDS = {
  from: "Format",
  encoding: "Encoding",
  opening: "Opening post",
  ...Object.fromEntries(Object.entries(COLUMNS).map(([meaning, label]) => [`${meaning}-column`, label])),
};
const FLAG = new RegExp(`(with |as in )?--(${Object.keys(FIELDS).join("|")})(?: (none|cp1252|'[^']*'))?`, "g");
const SHOWN_THREADS = 5;

/** A line of the reader's, which speaks of flags, in the words of the form. */
function inWords(line, fileName) {
  const field = (_, lead, flag, value) => `${value ? `${lead ?? ""}${value} ` : ""}${lead ? "under " : ""}“${FIELDS[flag]}”`;
  const words = line.replace(FLAG, field).replace(/\.?$/, ".");
  return fileName && words.startsWith(`${fileName}: `) ? sentence(words.slice(fileName.length + 2)) : words;
}

/** For a thread's own page. The server keeps no file, so reading it another way takes the file again. */
export function fileNotes({ file, notes }) {
  if (!notes.length) return file && h("p.rj-note", "From ", h("bdi", file));
  const lines = [...notes.map((note) => inWords(note, file)), "To change this, drop the file on the library again."];
  const summary = h("summary", "How ", h("bdi", file), " was read");
  return h("details.rj-note.file-notes", summary, lines.map((line) => h("p", line)));
}

/** `again(choices)` uploads the file once more, and gives the new reading. */
export function readingCard(first, again, open) {
  const card = h("section.reading", { "aria-label": first.name });
  let [tables, formats, added] = [[], [], first.threads.length > 0];

  function draw(reading, choices) {
    const { name, threads, notes, problems, error } = reading;
    // A wrong choice may leave nothing to show, and the way back must stay.
    if (reading.tables.length || !error) tables = reading.tables;
    if (reading.formats.length) formats = reading.formats;
    const lines = (classes, texts) => texts.map((line) => h(`p${classes}`, { dir: "auto" }, inWords(line, name)));
    const asksOpening = reading.without_opening > 0 || choices.has("opening");
    const canHelp = !error || [400, 422].includes(error.status) || added;
    const form = h("form", { onsubmit: submit }, fields(tables, formats, choices, asksOpening, error));
    fill(
      card,
      h("h2", name),
      error && h("p.problem", { role: "alert" }, inWords(error.message)),
      problems.map((problem) => h("p.problem", { role: "alert" }, "Left out: ", inWords(problem, name))),
      threads.length > 0 && result(threads),
      !error && lines(".rj-note", notes),
      tables.map((table) => firstRows(table, tables.length > 1)),
      canHelp && form,
    );
  }

  async function submit(event) {
    event.preventDefault();
    const choices = new Map([...new FormData(event.target)].filter(([, value]) => value.trim()));
    const wasAsked = event.submitter?.classList.contains("primary");
    for (const button of event.target.querySelectorAll("button")) button.disabled = true;
    const reading = await again([...choices]);
    added ||= reading.threads.length > 0;
    if (wasAsked && reading.threads.length === 1 && !reading.problems.length) return open(reading.threads[0]);
    draw(reading, choices);
  }

  draw(first, new Map());
  return card;
}

function result(threads) {
  const posts = threads.reduce((sum, thread) => sum + thread.posts, 0);
  const link = ({ id, title }) => h("li", h("a", { href: `/threads/${id}`, dir: "auto" }, title));
  const said = h("span", `Added ${count(threads.length, "thread")} with ${count(posts, "post")}.`);
  if (threads.length > 1) return [h("p.added", said), h("ul", threads.slice(0, SHOWN_THREADS).map(link))];
  return h("p.added", said, h("a.rj-button.primary", { href: `/threads/${threads[0].id}` }, "Open the thread"));
}

/** The columns that were taken come first, each under its meaning. */
function firstRows({ name, columns, rows, chosen }, isNamed) {
  const meanings = (column) => Object.keys(chosen).filter((meaning) => chosen[meaning] === column);
  const taken = [...new Set(Object.values(chosen))];
  const order = [...taken, ...columns.filter((column) => !taken.includes(column))];
  const head = (column) => h("th", { scope: "col" }, h("b", meanings(column).join(", ")), h("bdi", column));
  const cell = (row, column) => h("td", h("span", { dir: "auto" }, row[columns.indexOf(column)]));
  return h(
    "div.first-rows",
    { tabindex: "0", role: "group", "aria-label": `The first rows of ${name}` },
    h(
      "table",
      isNamed && h("caption", name),
      h("thead", h("tr", order.map(head))),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            order.map((column) => cell(row, column)),
          ),
        ),
      ),
    ),
  );
}

function fields(tables, formats, choices, asksOpening, error) {
  const select = (name, label, options) => {
    const option = ([value, words]) => h("option", { value, selected: choices.get(name) === value ? "" : null }, words);
    return h("label", label, h("select", { name, "aria-label": label }, options.map(option)));
  };
  const columns = [...new Set(tables.flatMap((table) => table.columns))].map((column) => [column, column]);
  const columnField = ([meaning, label]) => {
    const found = !choices.has(`${meaning}_column`) && tables.map(({ chosen }) => chosen[meaning]).find(Boolean);
    const automatic = ["", found ? `Automatic: ${found}` : "Automatic"];
    return select(`${meaning}_column`, label, [automatic, ...(meaning === "text" ? [] : [["none", "None"]]), ...columns]);
  };
  const encoding = h("input", { name: "encoding", value: choices.get("encoding"), placeholder: "utf-8" });
  const about = { name: "opening", rows: "2", maxlength: "4000", dir: "auto", "aria-label": FIELDS.opening };
  const opening = h(
    "label.opening",
    asksOpening ? h("span", h("b", "Opening post."), " What question or post do these comments answer?") : "Opening post",
    h("textarea", about, choices.get("opening")),
  );
  return [
    asksOpening && h("div.question", opening, h("button.rj-button.primary", "Use it")),
    h(
      "details",
      { open: error || tables.length || choices.size ? "" : null },
      h("summary", "Say how to read the file"),
      h(
        "div.file-options",
        tables.length > 0 && Object.entries(COLUMNS).map(columnField),
        select("format", "Format", [["", "Automatic"], ...formats.map((format) => [format, format])]),
        h("label", "Encoding", encoding),
        !asksOpening && opening,
        h("button.rj-button", "Read it again"),
      ),
    ),
  ];
}
