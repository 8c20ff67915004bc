// Pages of a list that has the newest first. The address says where one starts.

import { h, linkButton } from "../parts/dom.js";
import { withParameters } from "./address.js";

export function pager(items, size) {
  const newest = withParameters({ before: null });
  return h(
    "div.row.pager",
    { onClick: () => scrollTo(0, 0) },
    newest !== withParameters({}) && linkButton("Newest", newest),
    items.length === size && linkButton("Older", withParameters({ before: items.at(-1).id })),
  );
}
