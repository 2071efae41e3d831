// What participants' own votes say, where a platform has them agree or disagree with each statement.

class Ballots {
  element = h("section.rj-ballots");

  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const { ballots = [] } = this.viewer.data;
    this.element.hidden = !ballots.length;
    const list = ({ heading, entries }) => [h("h3", heading), entries.map((entry) => leadQuote(this.viewer, entry))];
    refill(this.element, ballots, () => {
      if (!ballots.length) return [];
      const lists = ballots.map((ballot) => h("div", list(ballot)));
      return [sectionHead("How people voted", "By the participants’ own votes."), h("div.rj-lists", lists)];
    });
  }
}
