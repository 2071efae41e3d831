// Uploading files, and saying for each how it was read.

import { api } from "./api.js";
import { readingCard } from "./reading.js";
import { fill, h } from "./ui.js";

const MAX_JOINED = 50;

/** Gives the function that takes the files of one drop. Each drop starts afresh, with no choice carried over. */
export function fileTaker(shelf, { open, reload }) {
  return async (files) => {
    if (!files.length) return;
    fill(shelf, h("p.rj-note", `Reading ${nameOf(files)}…`));
    // Posts and their comments may be in different files. If they cannot all be read, each goes by itself.
    const together = files.length <= MAX_JOINED && (await upload(files));
    const readings = [];
    if (together && (files.length === 1 || !together.error)) readings.push(together);
    else for (const file of files) readings.push(await upload([file]));
    if (readings.length === 1 && isPlain(readings[0])) return open(readings[0].threads[0]);
    const again = (files) => (choices) => upload(files, [...choices, ["replace", "true"]]).finally(reload);
    fill(
      shelf,
      readings.map((reading) => readingCard(reading, again(reading.files), open)),
    );
    reload();
  };
}

const nameOf = (files) => files.map((file) => file.name).join(", ");

const isPlain = ({ threads, problems, notes, tables }) =>
  threads.length === 1 && !problems.length && !notes.length && !tables.length;

async function upload(files, choices = []) {
  const isOne = files.length === 1;
  const names = files.map(({ name, size }) => (isOne ? ["name", name] : ["part", `${size}:${name}`]));
  const nothing = { files, name: nameOf(files), threads: [], problems: [], notes: [], tables: [], formats: [] };
  const address = `/uploads?${new URLSearchParams([...names, ...choices])}`;
  try {
    return { ...nothing, ...(await api.post(address, isOne ? files[0] : new Blob(files))) };
  } catch (error) {
    return { ...nothing, ...error.body, error };
  }
}
