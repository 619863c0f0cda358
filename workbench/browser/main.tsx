import { render } from "preact";
import { takeTokenFromAddress } from "./api.ts";
import { ChatPage } from "./chat/page.tsx";
import { TestsPage } from "./tests/page.tsx";

takeTokenFromAddress();
// A new launch's link differs only in its fragment if the port is the same.
addEventListener("hashchange", takeTokenFromAddress);
document.documentElement.classList.add("js");
const root = document.getElementById("workbench");
root?.replaceChildren();
if (root) render(location.pathname === "/chat" ? <ChatPage /> : <TestsPage />, root);
