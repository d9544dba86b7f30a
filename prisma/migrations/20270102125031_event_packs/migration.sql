-- CreateTable
CREATE TABLE "EventPack" (
    "runId" TEXT NOT NULL,
    "lastSeq" INTEGER NOT NULL,
    "bytes" BLOB NOT NULL,

    PRIMARY KEY ("runId", "lastSeq")
);
