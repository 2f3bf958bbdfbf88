#!/bin/sh
# Stands in for a model. It lists the changes in its folder, and obeys two phrases of the skill.
skill_says() {
    [ -n "${BLINDPAIR_SKILL:-}" ] && grep -qi "$1" "$BLINDPAIR_SKILL/SKILL.md"
}

changes() {
    if skill_says "leave out internal changes"; then
        grep -hvE "^- (Refactor|Bump|Fix|Tidy|Move|Rename) " ./*.txt
    else
        cat ./*.txt
    fi
}

echo "# Release notes"
echo
if skill_says "breaking changes first"; then
    echo "## Before you upgrade"
    changes | grep "no longer"
    echo
    echo "## Other changes"
    changes | grep -v "no longer"
else
    changes
fi
