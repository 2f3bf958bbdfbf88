@echo off
rem Stands in for a model. It lists the changes in its folder, and obeys two phrases of the skill.
echo # Release notes
echo.
set "internal=matches-no-line"
if not defined BLINDPAIR_SKILL goto plain
find /i "leave out internal changes" < "%BLINDPAIR_SKILL%\SKILL.md" > nul
if not errorlevel 1 set "internal=Refactor Bump Fix Tidy Move Rename"
find /i "breaking changes first" < "%BLINDPAIR_SKILL%\SKILL.md" > nul
if errorlevel 1 goto plain
echo ## Before you upgrade
for %%f in (*.txt) do find "no longer" < "%%f"
echo.
echo ## Other changes
for %%f in (*.txt) do find /v "no longer" < "%%f" | findstr /v "%internal%"
exit /b 0

:plain
for %%f in (*.txt) do findstr /v "%internal%" < "%%f"
