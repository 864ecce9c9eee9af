#!/usr/bin/env bash
# Restore a folder that backup.sh wrote into empty volumes. Run it beside docker-compose.yml, with
# the .env of that time.
set -euo pipefail
source "$(dirname "$0")/containers.sh"

database=$(setting VIVAVOCE_MONGO_DATABASE)
fields_of() {
  mongo_tool mongoexport --quiet --authenticationDatabase admin --db "${database:-vivavoce}" \
    --collection "$1" --type csv --noHeaderLine --fields "$2" </dev/null
}
fail() {
  echo "$1" >&2
  exit 1
}

[[ -s $folder/database.gz ]] || fail "$folder holds no complete backup."
docker compose up -d --wait mongodb
tenants=$(fields_of tenants _id)
[[ -z $tenants ]] || fail "MongoDB holds data already. \`docker compose down -v\` deletes all of it."

mongo_tool mongorestore --oplogReplay --gzip --archive <"$folder/database.gz"
if [[ $media_store == s3://* ]]; then
  echo "Now put back $media_store with your provider's tool." >&2
else
  in_orchestrator tar -x --no-overwrite-dir -C "$media_store" <"$folder/media.tar"
  # Retention and erasure would never find an object that arrived after the dump.
  known=$(for kind in media files reports exports upload_parts; do
    fields_of "$kind" tenant_id,_id || exit
  done)
  tr , / <<<"$known" | in_orchestrator bash -e -o pipefail -c '
    cd "$0"
    comm -13 <(sort) <(find . -mindepth 2 -maxdepth 2 -printf "%P\n" | sort) | xargs -r -d "\n" rm -r
  ' "$media_store"
fi
echo "Restored. Repeat what was undone, and start it: docker compose up -d --wait" >&2
