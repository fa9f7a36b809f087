# Builds rayfuzz with a CMake preset and checks that it works, on a Windows machine with Visual Studio and vcpkg.
param([ValidateSet('msvc', 'clang-cl')] [string] $Preset = 'msvc')
$ErrorActionPreference = 'Stop'
Set-Location "$PSScriptRoot/.."

function Assert-ExitStatus([int] $Expected, [scriptblock] $Command) {
    & $Command
    if ($LASTEXITCODE -ne $Expected) { throw "{$Command} exited with status $LASTEXITCODE instead of $Expected" }
}

$vswhere = "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe"
$visualStudio = & $vswhere -latest -products * -property installationPath
& "$visualStudio/Common7/Tools/Launch-VsDevShell.ps1" -Arch amd64 -HostArch amd64 -SkipAutomaticLocation
Assert-ExitStatus 0 { cmake --preset $Preset }
Assert-ExitStatus 0 { cmake --build --preset $Preset }

$rayfuzz = "./build-$Preset/rayfuzz.exe"
$outputDirectory = "build-$Preset/out"
Assert-ExitStatus 0 { & $rayfuzz targets }
Assert-ExitStatus 0 { & $rayfuzz sweep --target reference --out $outputDirectory }
Assert-ExitStatus 0 { & $rayfuzz fuzz --target embree --no-corpus --seed 1 --scenes 2000 --out $outputDirectory }
foreach ($fault in 'crash', 'hang', 'runaway_allocation') {
    Assert-ExitStatus 1 {
        & $rayfuzz fuzz --target "reference:fault=$fault" --no-corpus --seed 1 --timeout 10 --time 5m --fail-fast --out $outputDirectory
    }
}
exit 0
