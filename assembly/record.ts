// The layout of inet/record.ts.

export const RECORD_BYTES = 48;

export const enum Record { Src = 0, Dst = 16, Sport = 32, Family = 40 }
