# What backup.sh and restore.sh share. Every tool runs in a container, so the host needs none.

# A container of its own, with the orchestrator's settings and volume, whether or not that runs.
in_orchestrator() { docker compose run --rm --no-deps -T orchestrator "$@"; }

setting() { in_orchestrator sh -c "printf %s \"\${$1:-}\"" </dev/null; }

# Runs one of MongoDB's tools. The address goes by name, so `docker`'s arguments hold no password.
mongo_tool() {
  docker compose exec -T -e VIVAVOCE_MONGO_URL mongodb \
    sh -c 'exec "$0" --uri "$VIVAVOCE_MONGO_URL" "$@"' "$@"
}

folder=${1:?give the folder of the backup}
media_store=$(setting VIVAVOCE_MEDIA_STORE)
VIVAVOCE_MONGO_URL=$(setting VIVAVOCE_MONGO_URL)
export VIVAVOCE_MONGO_URL
