// Prints a row of the table of bin/bench.

export function printResultRow(name: string, measurement: string, note: string, target: string, isMet: boolean): void {
  console.log(`| In a browser: ${name} | | ${measurement} | ${note} | ${target}: ${isMet ? "met" : "missed"} |`);
}
