/** A worker that has given no sign for this long is dead, and its threads go to others. */
export const LEASE_SECONDS = 8;
