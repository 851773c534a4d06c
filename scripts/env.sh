# shellcheck shell=bash
# Sourced by the project's scripts: sets `root` and `version`, and offers `use` and `maven`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' "$root/pom.xml")

# use NAME...: makes these programs runnable by name, installing them if need be.
use() {
  local programs program
  programs=$("$root/scripts/need" "$@") || exit
  while read -r program; do
    [[ $program != */bin/java ]] || export JAVA_HOME=${program%/bin/java}
    [[ $(command -v "${program##*/}") -ef $program ]] || PATH=${program%/*}:$PATH
  done <<<"$programs"
}

maven() {
  use java mvn
  (cd "$root" && mvn -B -ntp "$@")
}
