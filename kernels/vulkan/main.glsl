// Follows each portable kernel.
void main()
{
    run(0u);
}
