/** For a migration. The default compression costs more time than it saves, and a server may be built without lz4. */
export function compressQuickly(table: string, column: string): string {
  return `DO $$ BEGIN
    ALTER TABLE ${table} ALTER ${column} SET COMPRESSION lz4;
  EXCEPTION WHEN feature_not_supported THEN
    ALTER TABLE ${table} ALTER ${column} SET STORAGE EXTERNAL;
  END $$`;
}
