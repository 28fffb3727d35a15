// Starts the page. Each module sets up its own part when it is imported.

import "./transport.js";
import "./segments.js";
import "./desk.js";
import "./timeline.js";
import "./panels/requests.js";
import "./panels/map.js";
import "./panels/rules.js";
import "./panels/gains.js";
import "./panels/findings.js";
import "./panels/takes.js";
import "./keys.js";
import { faultView } from "./api.js";
import { find, make, refill } from "./dom.js";
import { follow, live, poll } from "./live.js";
import { showLine } from "./panels/text.js";

follow("state", () => {
  const { error } = live.score;
  refill(find("div", "alert"), [live.isConnected, error], () => {
    if (!live.isConnected)
      return ["The studio has ended, or does not answer. If you start it again, open its new address."];
    if (!error) return [];
    const show = make("button", { onclick: () => showLine(error.line ?? 1) }, "Show in the score");
    return [make("strong", {}, "The last good score plays on."), faultView(error), show];
  });
});

poll();
