/** Stands in for the caller when the agent speaks first: most APIs refuse a conversation without a user's message. */
export const OPENING_CUE = "(The caller is connected and has said nothing yet. You speak first.)";
