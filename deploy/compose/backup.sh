#!/usr/bin/env bash
# Back up a running Compose installation into a new folder. Run it beside docker-compose.yml.
set -euo pipefail
source "$(dirname "$0")/containers.sh"

mkdir -m 700 "$folder"
# The database goes first, so that every recording in the dump exists when the media is copied.
mongo_tool mongodump --oplog --gzip --archive </dev/null >"$folder/database.part"
if [[ $media_store == s3://* ]]; then
  echo "Now copy $media_store with your provider's tool." >&2
else
  # Status 1 says that a file changed as it was read, which running work causes.
  in_orchestrator sh -c 'tar -c -C "$0" .; [ $? -le 1 ]' "$media_store" </dev/null >"$folder/media.tar"
fi
# Last, so that restore.sh refuses a backup that was cut short.
mv "$folder/database.part" "$folder/database.gz"
