#!/bin/sh
set -eu
folder=${1:?usage: clean.sh FOLDER}
find "$folder" -type f -name '*.log' -mtime +7 -delete
