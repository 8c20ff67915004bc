// The page's start: signing in, and then the frame.

import { Frame } from "./frame/frame.js";
import { SignIn } from "./frame/sign_in.js";
import { Dialogs, closeDialogs } from "./parts/dialogs.js";
import { h, mount, redraw } from "./parts/dom.js";
import { onFailure } from "./parts/guard.js";
import { Toast } from "./parts/toast.js";
import { account } from "./session/api.js";
import { complain } from "./session/problems.js";

onFailure(complain);
addEventListener("hashchange", () => (closeDialogs(), redraw()));
mount(() => (account.locked ? h(SignIn) : [h(Frame), h(Dialogs), h(Toast)]));
