export interface ImportedScenario {
  scenario: string;
  tags?: string[];
  fixtures?: { variables?: object; [key: string]: unknown };
  [key: string]: unknown;
}

/** What a source holds, before its names are made unique. */
export interface Imported {
  scenarios: ImportedScenario[];
  notes: string[];
}
