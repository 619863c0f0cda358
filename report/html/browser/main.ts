// The pages' one script. Every page can be read without it.
import { setUpHistoryPage } from "./history.ts";
import { setUpRunPage } from "./run/index.ts";
import { setUpTrialPage } from "./trial/index.ts";

document.documentElement.classList.add("js");
setUpRunPage();
setUpTrialPage();
setUpHistoryPage();
