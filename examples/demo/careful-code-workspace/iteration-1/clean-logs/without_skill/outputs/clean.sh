#!/bin/sh
cd $1
for file in $(find . -name '*.log' -mtime +7); do
    rm $file
done
