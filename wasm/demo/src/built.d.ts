// site.mjs puts these in.
declare const EXAMPLES: Record<string, { program: string; goal: string }>;
declare const GUEST_BYTES: number;
