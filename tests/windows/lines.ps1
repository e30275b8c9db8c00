# Holds that PowerShell and bash read each hook line as a call of its program with its arguments.
param([Parameter(Mandatory)] [string] $File)

Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

# Runs the line, but with a stand-in for its program.
function Get-PowerShellWords([string] $Line) {
    $ExecutionContext.InvokeCommand.PreCommandLookupAction = {
        param([string] $Name, [System.Management.Automation.CommandLookupEventArgs] $Lookup)
        if ($Name -like '?:/*' -or $Name -ceq 'handoff') { $Lookup.CommandScriptBlock = { @($Name) + $args }.GetNewClosure() }
    }
    & ([scriptblock]::Create($Line))
}

[object[]] $cases = Get-Content -Raw $File | ConvertFrom-Json
if (-not $cases) { throw "$File holds no lines" }
foreach ($case in $cases) {
    [string] $expected = (@($case.program) + $case.line.Split(' ')[-2..-1]) -join '|'
    [hashtable] $read = @{ PowerShell = Get-PowerShellWords $case.line; bash = bash -c "printf '%s\n' $($case.line)" }
    foreach ($shell in $read.Keys) {
        [string] $words = $read[$shell] -join '|'
        if ($words -cne $expected) { throw "$shell reads $($case.line) as $words" }
    }
}

# A plugin has one line for every system: PowerShell must get past its `exec`, in silence.
Remove-Item Function:exec -ErrorAction Ignore # Only PowerShell for Unix has it.
[hashtable] $manifests = @{
    claude = 'plugin/.claude-plugin/plugin.json'; codex = 'plugin/.codex-plugin/plugin.json'; gemini = 'hooks/hooks.json'
}
foreach ($agent in $manifests.Keys) {
    [string] $manifest = Get-Content -Raw (Join-Path $PSScriptRoot '../..' $manifests[$agent])
    [string] $line = [regex]::Match($manifest, '"exec .*"').Value | ConvertFrom-Json
    # The client fills in the plugin's folder.
    [string] $words = (Get-PowerShellWords ($line -replace '\$\{\w+\}', 'C:/plugin') 2>&1) -join '|'
    if ($words -cne "handoff|hook|$agent") { throw "PowerShell reads $line as $words" }
}
"PowerShell $($PSVersionTable.PSVersion) and bash read all $($cases.Count) hook lines as they were meant, and PowerShell the plugins' too"
