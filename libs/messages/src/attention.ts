/** Receipts answers `{workspace_id}` with the workspace's `AttentionFacts`, or with null while it does not know them all. */
export const ATTENTION_FACTS = 'hookwell.attention.facts';
