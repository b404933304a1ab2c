// The server's answers, as package web defines them. Only the type checker reads this file.

/** @typedef {{Engine: string, Variant: string, Level: string}} Target */
/** @typedef {{Name: string, Text: string, Target: number, Pinned?: boolean}} Scenario */
/** @typedef {{Targets: Target[], Presets: Scenario[]}} Menu */

/** @typedef {{Session: string, Text: string, Kind: "ok" | "bad" | "waits" | "skipped"}} Outcome */
/** @typedef {{Session: string, SQL: string, Comment: string, Source: string, Console: boolean, Outcomes: Outcome[], Anomalies: string[]}} Step */
/** @typedef {{Steps: Step[], Trailer: string, Setup: number, Played: number, At: number, Stopped: string, Scene: Scene, File: string}} Play */

/** @typedef {{Words: string[], Marked: boolean, Steps: number[]}} Arrow */
/** @typedef {{Title: string, SVG: string, Arrows: Arrow[], More: boolean}} Figure */
/** @typedef {{Title: string, Detail: string, Cure: string, At?: string, Figure: Figure, Parties: {Session: string, Statements: string[]}[]}} Finding */
/** @typedef {{Session: string, User: string, Database: string, Level: string, State: string, Statement: string, Started: string, Locks: number, RowsChanged: number}} Transaction */

/** @typedef {{Values: string[], Writer: string, Deleted: boolean, Committed: boolean, SeenBy: string[]}} Version */
/** @typedef {{Name: string, Columns: string[], Rows: Version[][], More: boolean}} Table */
/** @typedef {{Session: string, Mode: string, Target: string, Waiting: boolean, From: number, To: number}} HeldLock */
/** @typedef {{Table: string, Index: string, Keys: string[], Locks: HeldLock[]}} Track */
/** @typedef {{Transactions: Transaction[], Tables: Table[], Tracks: Track[], Locks: HeldLock[], Waits: Figure, Dependencies: Figure, Conflicts: Finding[], Anomalies: Finding[], Doubt: string}} Scene */

/** @typedef {{Title: string, Answer: string, Reason: string, Good: boolean, Steps: number[]}} Verdict */
/** @typedef {{Operations: {Transaction: string, Text: string}[], Sections: {Title: string, Verdicts: Verdict[]}[], Figure: Figure}} Analysis */

/** @typedef {{Verdict: string, Safe: boolean, Deadlocks: boolean, Runs: number, Error: string, Witness: string}} Cell */

/** @typedef {{Engine: string, Open: number, Transactions: Transaction[], Waits: Figure, Conflicts: Finding[], Anomalies: Finding[], Detecting: boolean, Doubt: string}} Status */
