// The replies of docs/query.md, docs/explain.md and docs/decide.md, as the view gets them.

export interface Step {
  goal: string;
  words?: string;
  status: "true" | "false" | "undefined";
  kind: string;
  note?: string;
  comment?: string;
  open?: string;
  sources?: string[];
  authors?: string[];
  assumptions?: string[];
  children?: Step[];
}

export interface Remark {
  goal: string;
  words: string;
  because?: string;
  values?: string[];
  type?: string;
  allowed?: string;
  choices?: string[];
  examples?: string[];
  why?: string;
  source?: string;
  comment?: string;
}

export interface Edits {
  words: string;
  program?: string;
  without?: string;
}

export type Answer = Record<string, string | string[]>;

export interface Reply {
  status: string;
  error?: { kind: string; message: string; question?: string };
  output?: string;
  warnings?: string[];
  hints?: { place: string; cause: string; fix: string }[];
  answers?: Answer[];
  more?: boolean;
  tree?: Step;
  outcome?: "yes" | "no" | "open";
  reasons?: Remark[];
  ask?: Remark[];
  unsure?: Remark[];
  changes?: Edits[];
  scenarios?: { yes?: Edits; no?: Edits };
  gathered?: Edits;
}

/** Makes the call again, with these further arguments. */
export type Again = (further: { open?: string; answers?: string[] }) => Promise<Reply>;
