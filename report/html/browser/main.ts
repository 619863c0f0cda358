// The pages' one script. Every page can be read without it.
import { setUpRunPage } from "./run/index.ts";
import { setUpTrialPage } from "./trial/index.ts";

document.documentElement.classList.add("js");
setUpRunPage();
setUpTrialPage();
