-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_FactoryRun" (
    "runId" TEXT NOT NULL PRIMARY KEY,
    "itemId" TEXT NOT NULL,
    "costUsd" REAL NOT NULL,
    "listUsd" REAL NOT NULL,
    "settled" BOOLEAN NOT NULL
);
INSERT INTO "new_FactoryRun" ("costUsd", "itemId", "listUsd", "runId", "settled") SELECT "costUsd", "itemId", "listUsd", "runId", "settled" FROM "FactoryRun";
DROP TABLE "FactoryRun";
ALTER TABLE "new_FactoryRun" RENAME TO "FactoryRun";
CREATE INDEX "FactoryRun_itemId_idx" ON "FactoryRun"("itemId");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
