// What fetching has cost, and asking before it costs more.

import { confirm, count, dollars, h } from "./ui.js";

export const costLine = ({ spent }) => spent > 0 && `Fetching this thread has cost about ${dollars(spent)} so far.`;

/** Do something that fetches the whole thread again: at once, or after asking if its platform charges. */
export function paying(listing, action, work) {
  const { price, posts } = listing;
  if (!price) return work();
  const again = posts
    ? `This reads all ${count(posts, "post")} again, for ${dollars(Math.min(posts * price.per_post, price.most))} or more`
    : "This reads the thread";
  const explanation = [
    `X charges for each post. ${again}, and pays for each new one. It stops at ${dollars(price.most)}.`,
    costLine(listing),
  ];
  confirm({ title: "This costs money", yes: action }, h("p", explanation.filter(Boolean).join(" ")), work);
}
