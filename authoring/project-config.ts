import { Checkout } from "../client/checkout.ts";
import { locateProject, type Project } from "../client/locate.ts";
import type { Place, Selection } from "../client/options.ts";
import { environmentOf } from "../client/prepare.ts";
import { type DeclaredAgent, declareAgent, findAgent } from "../core/config/agents/index.ts";
import { type Compilation, checkConfig } from "../core/config/config.ts";
import { ProjectFiles } from "../core/config/files.ts";
import { ScenarioLoader } from "../core/config/scenario/loader.ts";
import { Variables } from "../core/config/secrets/variables.ts";
import { writtenSecrets } from "../core/config/secrets/written-secrets.ts";
import { chooseSuite, type Suite, scenarioFilesOf } from "../core/config/selection.ts";
import { Problems } from "../core/config/yaml/problems.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import { anyText } from "../core/util/field-schemas.ts";
import { Secrets } from "../core/util/secrets.ts";

/** A project's checked config, which unlike a compiled suite needs no scenario to exist yet. */
export class ProjectConfig {
  readonly project: Project;
  readonly compilation: Compilation;
  readonly #selection: Selection;

  constructor(place: Place & Selection) {
    this.project = locateProject(place);
    this.#selection = place;
    const problems = new Problems();
    const files = new ProjectFiles(new Checkout(this.project.root), problems);
    const config = files.single(this.project.configPath);
    if (!config) throw problems.toError();
    const variables = new Variables(environmentOf(this.project, place.env));
    for (const secret of writtenSecrets(config)) variables.secrets.add(secret);
    this.compilation = { config, files, problems, variables, attachments: {}, willRun: false };
    this.checked(checkConfig(config, problems));
  }

  /** What a step of compiling gave, unless it found problems. */
  checked<T>(value: T | undefined): T {
    const { problems } = this.compilation;
    if (value !== undefined && problems.count === 0) return value;
    throw new InvalidInput(this.redact(problems.toError().diagnostics));
  }

  /** Secrets that `published` spells out are left as they are. */
  redact<T>(data: T, published = ""): T {
    const { config, variables } = this.compilation;
    // Expanding is what marks a variable's value as secret, also in the parts that nothing here needs.
    variables.expand(config, undefined);
    variables.read("OPENAI_API_KEY");
    return new Secrets([...variables.secrets].filter((secret) => !published.includes(secret))).redact(data);
  }

  suite(name = this.#selection.suite): Suite {
    return this.checked(chooseSuite(name, this.compilation));
  }

  suites(): Suite[] {
    const named = this.compilation.config.at("suites").entries();
    return named.length > 0 ? named.map(([name]) => this.suite(name)) : [this.suite()];
  }

  /** The selected agent, or else that of a scenario which names none. */
  agent(): DeclaredAgent {
    const { agent, version } = this.#selection;
    const loader = new ScenarioLoader(
      { config: this.project.configPath, agent, version },
      this.suite(),
      "",
      this.compilation,
    );
    const source = this.checked(findAgent(loader.defaultAgent, loader.version, undefined, this.compilation));
    return this.checked(declareAgent(loader.defaultAgent, source, this.compilation));
  }

  /** Those of every suite. What is wrong with their files is left for `validate` to say. */
  scenarioNames(): Set<string> {
    const problems = new Problems();
    const files = new ProjectFiles(this.compilation.files.repository, problems);
    const paths = new Set(
      this.suites().flatMap((suite) => scenarioFilesOf(suite, { ...this.compilation, files, problems })),
    );
    const documents = [...paths].flatMap((path) => files.documents(path));
    const scenarios = documents.flatMap((document) => (document.isList ? document.items() : [document]));
    return new Set(scenarios.flatMap((scenario) => anyText.safeParse(scenario.at("scenario").value).data ?? []));
  }
}
