#!/bin/sh
# Stands in for a model. It lists the changes in its folder, and follows one rule of the skill.
echo "# Release notes"
echo
if [ -n "${BLINDPAIR_SKILL:-}" ] && grep -q "breaking changes first" "$BLINDPAIR_SKILL/SKILL.md"; then
    echo "## Before you upgrade"
    grep -h "no longer" ./*.txt
    echo
    echo "## Other changes"
    grep -hv "no longer" ./*.txt
else
    cat ./*.txt
fi
