export const ACTOR_FIELDS = { id: true, name: true, email: true, role: true } as const;
