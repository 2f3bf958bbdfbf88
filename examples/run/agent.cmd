@echo off
rem Stands in for a model. It lists the changes in its folder, and follows one rule of the skill.
echo # Release notes
echo.
if not defined BLINDPAIR_SKILL goto plain
find "breaking changes first" < "%BLINDPAIR_SKILL%\SKILL.md" > nul
if errorlevel 1 goto plain
echo ## Before you upgrade
for %%f in (*.txt) do find "no longer" < "%%f"
echo.
echo ## Other changes
for %%f in (*.txt) do find /v "no longer" < "%%f"
exit /b 0

:plain
for %%f in (*.txt) do type "%%f"
