// Each reader lists the names on one public surface of the product. They made released-names.json from the release.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { cleanEnv, spawnProgram } from "../support/cli.ts";
import { CONFIG } from "../support/compile.ts";
import { makeProject } from "../support/project.ts";

const unique = (names) => [...new Set(names)].sort();

/** The first column of one section of `--help`, such as `--suite <name>` under "Options". */
function helpTerms(help, heading) {
  const section = help.split(`\n${heading}:\n`)[1]?.split("\n\n")[0] ?? "";
  return [...section.matchAll(/^ {2}(\S+(?: \S+)*)/gm)].map(([, term]) => term);
}

/** `-s, --suite <name>` gives `-s <>` and `--suite <>`. What a value is called in the help is free to change. */
function flagsIn(help) {
  return helpTerms(help, "Options").flatMap((term) => {
    const value = term.includes("<") ? " <>" : term.includes("[") ? " []" : "";
    return term.match(/(?<![\w<|[-])--?[\w-]+/g).map((flag) => flag + value);
  });
}

export async function commandNames(bin) {
  const help = async (...args) => (await spawnProgram(process.execPath, [bin, ...args, "--help"]).finished).stdout;
  const top = await help();
  const names = flagsIn(top);
  for (const term of helpTerms(top, "Commands")) {
    const [spellings, ...operands] = term.split(" ").filter((word) => word !== "[options]");
    for (const command of spellings.split("|")) {
      const shapes = operands.map((operand, index) => `argument ${index + 1} ${operand.replace(/[\w-]+/, "")}`);
      const flags = command === "help" ? [] : flagsIn(await help(command));
      names.push(command, ...[...shapes, ...flags].map((name) => `${command} ${name}`));
    }
  }
  return unique(names);
}

/**
 * The key paths of a JSON Schema, and `path = value` for each value of an enum. A list's items are `[]`, a map's
 * values `*`, and the keys of one agent type `(type)`. `isLeaf` says below which paths not to look.
 */
export function keyPaths(root, isLeaf = (_path) => false) {
  const names = [];
  function visit(schema, path, refs) {
    if (typeof schema !== "object" || schema === null) return;
    if (schema.$ref && !refs.includes(schema.$ref)) {
      const [, ...steps] = schema.$ref.split("/");
      const target = steps.reduce((part, step) => part[step], root);
      visit(target, path, [...refs, schema.$ref]);
    }
    const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
    for (const value of values) if (value !== null) names.push(`${path} = ${value}`);
    const type = schema.if?.properties?.type?.const;
    visit(schema.then, type ? `${path}(${type})` : path, refs);
    for (const branch of [schema.else, schema.anyOf, schema.oneOf, schema.allOf].flat()) visit(branch, path, refs);
    if (isLeaf(path)) return;
    for (const [key, property] of Object.entries(schema.properties ?? {})) {
      const inner = path ? `${path}.${key}` : key;
      names.push(inner);
      visit(property, inner, refs);
    }
    visit(schema.additionalProperties, `${path}.*`, refs);
    visit(schema.items, `${path}[]`, refs);
  }
  visit(root, "", []);
  return unique(names);
}

/** From the JSON Schemas that the source at `root` generates. Keys that repeat elsewhere are listed once. */
export async function schemaNames(root) {
  const folder = makeProject();
  await spawnProgram(process.execPath, [join(root, "scripts/schemas.ts"), folder]).finished;
  const read = (name) => JSON.parse(readFileSync(join(folder, `${name}.schema.json`), "utf8"));
  const isRepeat = (path) => /(^defaults\.\w+|\.defaults|\)\.voice|\.versions|\.tools\.\*\.\w+)$/.test(path);
  const isNestedMock = (path) => /((sequence|cases)\[\]|otherwise)\.(sequence|cases|lookup|live)$/.test(path);
  const config = keyPaths(read("config"), (path) => isRepeat(path) || isNestedMock(path));
  // A file holds one scenario or a list of them.
  const scenario = keyPaths(read("scenario"), (path) => isNestedMock(path) || /expect(\[\])?\.\w+$/.test(path)).filter(
    (path) => !path.startsWith("[]"),
  );
  const captured = (paths, pattern) => unique(paths.flatMap((path) => pattern.exec(path)?.[1] ?? []));
  return {
    "config keys": config,
    "scenario keys": scenario,
    "agent types": captured(config, /^agents\.\*\.type = (.+)/),
    assertions: captured(scenario, /^(?:assertions|script\[\]\.expect)\[\]\.(\w+)$/),
  };
}

/** From the OpenAPI document that the Worker at `url` serves. */
export async function apiNames(url) {
  const { paths } = await (await fetch(`${url}/openapi.json`)).json();
  const schemaOf = (body) => Object.values(body?.content ?? {})[0]?.schema ?? {};
  const result = keyPaths(schemaOf(paths["/v1/test-runs/{id}"].get.responses[200]));
  const routes = [];
  const fields = [];
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { parameters, requestBody, responses }] of Object.entries(operations)) {
      const route = `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, "{}")}`;
      routes.push(route);
      const own = [
        ...parameters.filter((one) => one.in !== "path").map((one) => `${one.in} ${one.name}`),
        ...keyPaths(schemaOf(requestBody)).map((key) => `body ${key}`),
        ...Object.keys(responses).filter((status) => status !== "default"),
        // Most answers are a run or a part of one, whose deeper keys are in `result`.
        ...keyPaths(schemaOf(responses[200]), (key) => key !== "").map((key) => `answer ${key}`),
      ];
      fields.push(...own.map((name) => `${route} ${name}`));
    }
  }
  return { routes: unique(routes), "route fields": unique(fields), "result keys": result };
}

export async function mcpNames(bin) {
  const client = new Client({ name: "test", version: "1" });
  const cwd = makeProject({ "tableread.yaml": CONFIG });
  const server = { command: process.execPath, args: [bin, "mcp"], cwd, env: cleanEnv() };
  await client.connect(new StdioClientTransport(server));
  try {
    const { tools } = await client.listTools();
    return unique(
      tools.flatMap(({ name, inputSchema }) => [name, ...keyPaths(inputSchema).map((key) => `${name} ${key}`)]),
    );
  } finally {
    await client.close();
  }
}

export function actionNames(root) {
  const { inputs, outputs } = parseYaml(readFileSync(join(root, "action.yml"), "utf8"));
  const describe = ([name, input]) =>
    `input ${name}${input.required ? " (required)" : ""}${"default" in input ? ` = ${input.default}` : ""}`;
  return unique([...Object.entries(inputs).map(describe), ...Object.keys(outputs).map((name) => `output ${name}`)]);
}

export function durableObjectNames(root) {
  const { durable_objects, exports } = parseToml(readFileSync(join(root, "wrangler.toml"), "utf8"));
  return unique(
    durable_objects.bindings.map(({ name, class_name }) => `${name}: ${class_name} (${exports[class_name]?.storage})`),
  );
}

/** The variables that this code reads. One that is only mentioned in a message does not count. */
export function variableNames(code) {
  return unique(
    [...code.matchAll(/\.(TABLEREAD_\w+)|"(TABLEREAD_\w+)"|(TABLEREAD_\w+):/g)].map((found) => found.slice(1).join("")),
  );
}

/** The key paths of a value, in the form of `keyPaths`. */
export function keysIn(value, path = "") {
  if (Array.isArray(value)) return unique(value.flatMap((item) => keysIn(item, `${path}[]`)));
  if (typeof value !== "object" || value === null) return [];
  const prefix = path && `${path}.`;
  return unique(Object.entries(value).flatMap(([key, item]) => [prefix + key, ...keysIn(item, prefix + key)]));
}
