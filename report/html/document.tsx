import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import bundled from "./bundled.json" with { type: "json" };
import { readable } from "./direction.ts";
import type { NavigationLink } from "./parts.tsx";

/** Built from browser/ by `npm run bundle`. They are inline, so that the offline file loads nothing. */
const { script: SCRIPT, style: STYLE } = bundled;

const hashOf = (source: string) => `'sha256-${btoa(String.fromCharCode(...sha256(utf8ToBytes(source))))}'`;

/** What a Content Security Policy's `style-src` needs, to allow the inline style sheet. */
export const STYLE_SOURCE = hashOf(STYLE);

/** The directives that a meta tag can carry. */
const DOCUMENT_POLICY = [
  "default-src 'none'",
  `style-src ${STYLE_SOURCE}`,
  `script-src ${hashOf(SCRIPT)}`,
  "img-src data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

export const CONTENT_SECURITY_POLICY = `${DOCUMENT_POLICY}; media-src 'self'; frame-ancestors 'none'`;

const OFFLINE_POLICY = `${DOCUMENT_POLICY}; media-src data:`;

const LOGO = "M4 1h12a3 3 0 0 1 3 3v8a3 3 0 0 1-3 3H9l-5 4v-4a3 3 0 0 1-3-3V4a3 3 0 0 1 3-3zm1 4v2h10V5zm0 4v2h6V9z";
const ICON = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><path fill="#5b54e0" fill-rule="evenodd" d="${LOGO}"/></svg>`,
)}`;

interface DocumentOptions {
  title: string;
  offline?: boolean;
  /** Whether the page keeps itself up to date. */
  live?: boolean;
  /** The top bar's links. */
  navigation?: NavigationLink[];
  /** The `href` of the one among them that is this page. */
  current?: string;
  /** The addresses of a further style sheet, and of a module that takes the place of the inline script. */
  assets?: { stylesheet: string; script: string };
}

/** Wraps a page's content in a whole HTML document, with the style sheet and the script inline. */
export function renderDocument(options: DocumentOptions, content: Child): string {
  const { title, offline, live, navigation = [], current, assets } = options;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        {offline && <meta http-equiv="Content-Security-Policy" content={OFFLINE_POLICY} />}
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        {/* A signed link must not be sent to a site that an agent cites. */}
        <meta name="referrer" content="no-referrer" />
        <meta name="robots" content="noindex" />
        <title>{`${readable(title)} · Tableread`}</title>
        <link rel="icon" href={ICON} />
        <style>{raw(STYLE)}</style>
        {assets && <link rel="stylesheet" href={assets.stylesheet} />}
        {live && (
          <noscript>
            <meta http-equiv="refresh" content="10" />
          </noscript>
        )}
      </head>
      <body class={offline ? "offline" : undefined} data-live={live ? "" : undefined}>
        <header class="top">
          <span class="brand">
            <svg viewBox="0 0 20 20" aria-hidden="true">
              <path fill-rule="evenodd" d={LOGO} />
            </svg>
            Tableread
          </span>
          {navigation.length > 0 && (
            <nav aria-label="Pages">
              {navigation.map(({ label, href }) => (
                <a href={href} aria-current={href === current ? "page" : undefined}>
                  {label}
                </a>
              ))}
            </nav>
          )}
        </header>
        <main>
          {live && <p id="connection" class="flaky" role="alert" hidden />}
          {content}
        </main>
        {assets ? <script type="module" src={assets.script} /> : <script>{raw(SCRIPT)}</script>}
      </body>
    </html>
  );
  return `<!doctype html>${page}`;
}

/** A document's text before and after its content, for content that is written a piece at a time. */
export function documentAround(options: DocumentOptions): [start: string, end: string] {
  const marker = crypto.randomUUID();
  return renderDocument(options, marker).split(marker) as [string, string];
}
